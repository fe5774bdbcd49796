#include "fit/partition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bellmix {
namespace {

constexpr int kLloydIterations = 8;

size_t draw_row(const std::vector<double>& cumulative, Stream& stream) {
  const auto found = std::ranges::lower_bound(cumulative, stream.uniform() * cumulative.back());
  return std::min(static_cast<size_t>(found - cumulative.begin()), cumulative.size() - 1);
}

// Each seed is the best of a few rows, drawn in proportion to their squared distance from the seeds so far.
std::vector<double> spread_seeds(const Embedding& points, size_t count, size_t tries, Stream& stream) {
  const size_t n = points.size();
  const std::vector<double>& weights = points.weights();
  std::vector<double> nearest(round_up(n, kBlockRows), kInf);
  std::vector<double> trial(nearest.size());
  std::vector<double> best(nearest.size());
  std::vector<double> cumulative(n);
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
  std::vector<double> centres;
  for (size_t k = 0; k < count; ++k) {
    double least_cost = kInf;
    std::vector<double> chosen;
    for (size_t attempt = 0; attempt < (k == 0 ? 1 : tries); ++attempt) {
      const std::vector<double> centre = points.point(draw_row(cumulative, stream));
      points.squared_distances(centre.data(), trial.data());
      for (size_t i = 0; i < n; ++i) trial[i] = std::min(trial[i], nearest[i]);
      const double cost = kernels().dot(trial.data(), weights.data(), n);
      if (cost >= least_cost) continue;
      least_cost = cost;
      chosen = centre;
      std::swap(trial, best);
    }
    centres.insert(centres.end(), chosen.begin(), chosen.end());
    std::swap(nearest, best);
    // A single try stands for a uniform draw, among the rows that are not yet seeds.
    double sum = 0;
    for (size_t i = 0; i < n; ++i)
      cumulative[i] = sum += weights[i] * (tries > 1 ? nearest[i] : (nearest[i] > 0 ? 1 : 0));
  }
  return centres;
}

std::vector<int> voronoi_cells(const Embedding& points, size_t count, bool k_means, Stream& stream) {
  std::vector<int> labels(points.size(), 0);
  if (count == 1) return labels;
  std::vector<double> centres =
      spread_seeds(points, count, k_means ? 2 + static_cast<size_t>(std::log(real(count))) : 1, stream);
  size_t changed = points.assign(centres, labels);
  for (int i = 0; k_means && i < kLloydIterations && changed > points.size() / 100; ++i) {
    points.move_to_means(labels, centres);
    changed = points.assign(centres, labels);
  }
  return labels;
}

std::vector<double> distances_from(const Embedding& points, const std::vector<double>& centre) {
  std::vector<double> distances(round_up(points.size(), kBlockRows));
  points.squared_distances(centre.data(), distances.data());
  distances.resize(points.size());
  return distances;
}

// The rows of a spike are neighbours along any one coordinate, so sorting finds them without comparing all pairs.
size_t crowded_row(const Embedding& points, Stream& stream) {
  const size_t stride = points.size() / 1024 + 1;
  const size_t axis = stream.below(points.width());
  std::vector<std::pair<double, size_t>> sorted;
  for (size_t i = stream.below(stride); i < points.size(); i += stride) sorted.emplace_back(points.cell(i, axis), i);
  std::ranges::sort(sorted);
  const size_t reach = 3 + stream.below(sorted.size() / 32 + 1);
  std::pair<double, size_t> best(kInf, 0);
  for (size_t i = reach; i < sorted.size(); ++i) {
    double spread = 0;
    for (const size_t back : {reach, reach - 1, reach / 2}) {
      for (size_t j = 0; j < points.width(); ++j) {
        spread += square(points.cell(sorted[i].second, j) - points.cell(sorted[i - back].second, j));
      }
    }
    if (spread > 0) best = std::min(best, {spread * (1 + stream.uniform()), sorted[i - reach / 2].second});
  }
  return best.second;
}

std::vector<double> centre_of_cell(const Embedding& points, Seeding seeding, Stream& stream) {
  if (seeding == Seeding::core) return points.mean();
  if (seeding == Seeding::neighbourhood) return points.point(stream.below(points.size()));
  if (seeding == Seeding::crowd) return points.point(crowded_row(points, stream));
  std::vector<double> remoteness = distances_from(points, points.mean());
  double sum = 0;
  for (double& distance : remoteness) distance = sum += square(distance) * distance;
  return points.point(draw_row(remoteness, stream));
}

// The squared radius of a cell of random size, or of one that ends at a clear gap.
double cell_radius(std::vector<double> distances, size_t width, Seeding seeding, Stream& stream) {
  const size_t n = distances.size();
  const bool seeks_gap = seeding == Seeding::outskirts || seeding == Seeding::crowd;
  const size_t least = std::min(2 * width + 2, n / 2);
  const size_t most = std::max(least, seeks_gap ? n / 10 : n / 3);
  const double size = seeding == Seeding::core ? real(n) * (0.2 + 0.7 * stream.uniform())
                                               : real(least) * std::pow(real(most) / real(least), stream.uniform());
  auto end = distances.begin() + static_cast<std::ptrdiff_t>(seeks_gap ? most : static_cast<size_t>(size));
  std::ranges::nth_element(distances, end);
  if (!seeks_gap) return *end;
  std::sort(distances.begin(), end);
  for (size_t i = std::min(width + 2, least); i < most; ++i) {
    if (distances[i + 1] > 3 * distances[i] && distances[i] > 0) return distances[i];
  }
  return distances[static_cast<size_t>(size)];
}

}  // namespace

std::vector<int> partition(const Embedding& points, size_t count, Seeding seeding, Stream& stream) {
  if (seeding == Seeding::k_means || seeding == Seeding::random_rows) {
    return voronoi_cells(points, count, seeding == Seeding::k_means, stream);
  }
  if (seeding == Seeding::scattered) {
    std::vector<int> labels(points.size());
    for (int& label : labels) label = static_cast<int>(stream.uniform() * real(count));
    return labels;
  }
  std::vector<int> labels = voronoi_cells(points, count - 1, false, stream);
  const std::vector<double> distances = distances_from(points, centre_of_cell(points, seeding, stream));
  const double radius = cell_radius(distances, points.width(), seeding, stream);
  for (size_t i = 0; i < labels.size(); ++i)
    labels[i] = distances[i] <= radius ? static_cast<int>(count - 1) : labels[i];
  return labels;
}

}  // namespace bellmix
