#include "search/partition.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "support/checkpoint.hpp"

namespace bellmix {
namespace {

using namespace policy::starts;  // NOLINT(google-build-using-namespace)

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
    checkpoint();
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

// Leaves the rows' cells in `labels`.
std::vector<double> centres_of_cells(const Embedding& points, size_t count, bool k_means, Stream& stream,
                                     std::vector<int>& labels) {
  std::vector<double> centres =
      spread_seeds(points, count, k_means ? 2 + static_cast<size_t>(std::log(real(count))) : 1, stream);
  size_t changed = points.assign(centres, labels);
  for (int i = 0; k_means && i < kLloydIterations && changed > points.size() / kSettledOneIn; ++i) {
    points.move_to_means(labels, centres);
    changed = points.assign(centres, labels);
  }
  return centres;
}

std::vector<int> voronoi_cells(const Embedding& points, size_t count, bool k_means, Stream& stream) {
  std::vector<int> labels(points.size(), 0);
  if (count == 1) return labels;
  const size_t run = points.size() / std::max(kSeedingRows, kSeedingRowsPerCell * count);
  if (run < 2) return centres_of_cells(points, count, k_means, stream, labels), labels;
  std::vector<size_t> rows;
  for (size_t first = 0; first + run <= points.size(); first += run) rows.push_back(first + stream.below(run));
  const Embedding some(points, rows, picked(points.weights(), rows), false);
  points.assign(centres_of_cells(some, count, k_means, stream, labels), labels);
  return labels;
}

std::vector<double> distances_from(const Embedding& points, const std::vector<double>& centre) {
  std::vector<double> distances(round_up(points.size(), kBlockRows));
  points.squared_distances(centre.data(), distances.data());
  distances.resize(points.size());
  return distances;
}

struct Ball {
  std::vector<double> centre;
  double squared_radius;
};

double copies_of(const Embedding& points, size_t row) { return std::max(points.weights()[row], 1.0); }

double count_copies(const Embedding& points) {
  double sum = 0;
  for (size_t i = 0; i < points.size(); ++i) sum += copies_of(points, i);
  return sum;
}

// In a table of counts, a spike is one row: of some common ones, that which most outweighs the nearest other.
Ball heaviest_ball(const Embedding& points, const std::vector<bool>& is_taken, size_t centres, Stream& stream) {
  std::vector<double> cumulative(points.size());
  std::partial_sum(points.weights().begin(), points.weights().end(), cumulative.begin());
  Ball best{points.point(0), 0};
  double highest = -kInf;
  for (size_t attempt = 0; attempt < centres; ++attempt) {
    const size_t row = draw_row(cumulative, stream);
    std::vector<double> distances = distances_from(points, points.point(row));
    std::ranges::replace(distances, 0.0, kInf);
    const auto nearest = static_cast<size_t>(std::ranges::min_element(distances) - distances.begin());
    const double evidence = copies_of(points, row) * std::log(copies_of(points, row) / copies_of(points, nearest));
    if (is_taken[row] || evidence <= highest || distances[nearest] == kInf) continue;
    highest = evidence;
    best = {points.point(row), distances[nearest] / (2 * kCrowdsApart)};
  }
  return best;
}

// Rows drawn at random miss a small spike. This is one from the bin, in a histogram of two columns, that most exceeds
// the bins around it.
size_t row_of_fullest_bin(const Embedding& points, double coarseness, Stream& stream) {
  const size_t n = points.size();
  const size_t first = stream.below(points.width());
  const size_t second = (first + 1 + stream.below(std::max<size_t>(points.width() - 1, 1))) % points.width();
  const auto across = static_cast<size_t>(std::sqrt(real(n)) * (1 + stream.uniform()) / coarseness) + 2;
  const size_t down = first == second ? 1 : across;
  const std::vector<double> mean = points.mean();
  const auto place = [&](size_t row, size_t j, size_t bins) {
    const double share = (points.cell(row, j) - mean[j]) / (2 * kBinnedRange) + 0.5;
    return static_cast<size_t>(std::clamp(share * real(bins), 0.0, real(bins - 1)));
  };
  std::vector<std::uint32_t> counts(across * down, 0);
  std::vector<size_t> bins(n);
  for (size_t i = 0; i < n; ++i) ++counts[bins[i] = place(i, second, down) * across + place(i, first, across)];
  size_t best = 0;
  double highest = 0;
  for (size_t step = 0, start = stream.below(n); step < n; ++step) {
    const size_t row = start + step < n ? start + step : start + step - n;
    const size_t bin = bins[row];
    const double own = counts[bin];
    if (own <= highest || bin % across < 2 || bin % across + 2 >= across) continue;
    const double excess = (own - (counts[bin - 2] + counts[bin + 2]) / 2.0) / std::sqrt(own);
    if (excess * std::abs(excess) <= highest) continue;
    highest = square(excess);
    best = row;
  }
  return best;
}

// A scan statistic: of the balls about some rows, the one that is most crowded beside a ball of eight times its volume.
Ball crowded_ball(const Embedding& points, const std::vector<bool>& is_taken, Stream& stream) {
  constexpr int kShells = 48;      // of doubling squared radius
  constexpr int kInnermost = -36;  // the exponent of the first
  const auto dimension = static_cast<int>(points.dimension());
  const int shells_apart = (5 + dimension) / dimension;
  const double log_share = -0.5 * std::numbers::ln2 * shells_apart * dimension;
  const double log_rest = std::log1p(-std::exp(log_share));
  const size_t centres = std::clamp(kCrowdDistances / points.size(), kLeastCrowdCentres, kMostCrowdCentres);
  std::vector<double> distances(round_up(points.size(), kBlockRows));
  const double rows = count_copies(points);
  if (rows > kCountedRows * real(points.size()) && stream.below(2) == 0)
    return heaviest_ball(points, is_taken, centres, stream);
  Ball best{points.point(0), 0};
  double highest = -kInf;
  for (size_t attempt = 0; attempt < centres; ++attempt) {
    const bool is_binned = attempt < kBinnedCentres && points.size() > kLeastBinnedRows;
    const size_t row = is_binned ? row_of_fullest_bin(points, std::pow(kBinsApart, real(attempt)), stream)
                                 : stream.below(points.size());
    if (is_taken[row]) continue;
    const std::vector<double> centre = points.point(row);
    points.squared_distances(centre.data(), distances.data());
    const double stretch = 1 + stream.uniform();
    std::array<double, kShells + 2> within{};
    for (size_t i = 0; i < points.size(); ++i) {
      const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(distances[i] * stretch) >> 52) - 1023;
      within[static_cast<size_t>(std::clamp(exponent - kInnermost, 0, kShells + 1))] += copies_of(points, i);
    }
    // Copies of the centre are no evidence of a cluster.
    within[0] = 0;
    std::partial_sum(within.begin(), within.end(), within.begin());
    const double luck = 1 + kCrowdLuck * stream.uniform();
    for (int shell = 1; shell + shells_apart <= kShells; ++shell) {
      const double inner = within[static_cast<size_t>(shell)];
      const double outer = within[static_cast<size_t>(shell) + static_cast<size_t>(shells_apart)];
      if (outer > rows / kCrowdOneIn + kCrowdRowsPerColumn * dimension + kCrowdSpareRows) break;
      if (inner < dimension + 2 || inner <= outer * std::exp(log_share)) continue;
      const double rest = outer - inner;
      const double evidence =
          inner * (std::log(inner / outer) - log_share) + (rest > 0 ? rest * (std::log(rest / outer) - log_rest) : 0);
      if (evidence * luck <= highest) continue;
      highest = evidence * luck;
      best = {centre, std::ldexp(2.0, shell + kInnermost) / stretch};
    }
  }
  return best;
}

std::vector<double> centre_of_cell(const Embedding& points, Seeding seeding, Stream& stream) {
  if (seeding == Seeding::core) return points.mean();
  if (seeding == Seeding::neighbourhood) return points.point(stream.below(points.size()));
  std::vector<double> remoteness = distances_from(points, points.mean());
  double sum = 0;
  for (double& distance : remoteness) distance = sum += square(distance) * distance;
  return points.point(draw_row(remoteness, stream));
}

// The squared radius of a cell of random size, or of one that ends at a clear gap.
double cell_radius(std::vector<double> distances, size_t width, Seeding seeding, Stream& stream) {
  const size_t n = distances.size();
  const bool seeks_gap = seeding == Seeding::outskirts;
  const size_t least = std::min(2 * width + 2, n / 2);
  const size_t most = std::max(least, n / (seeks_gap ? kOutskirtsOneIn : kCellOneIn));
  const double size = seeding == Seeding::core ? real(n) * (kLeastCore + kCoreRange * stream.uniform())
                                               : real(least) * std::pow(real(most) / real(least), stream.uniform());
  auto end = distances.begin() + static_cast<std::ptrdiff_t>(seeks_gap ? most : static_cast<size_t>(size));
  std::ranges::nth_element(distances, end);
  if (!seeks_gap) return *end;
  std::sort(distances.begin(), end);
  for (size_t i = std::min(width + 2, least); i < most; ++i) {
    if (distances[i + 1] > kClearGap * distances[i] && distances[i] > 0) return distances[i];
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
  const size_t carved = seeding == Seeding::crowds ? std::min(count - 1, kMostCrowds) : 1;
  std::vector<int> labels = voronoi_cells(points, count - carved, false, stream);
  std::vector<bool> is_taken(labels.size());
  for (size_t cell = count - carved; cell < count; ++cell) {
    const Ball ball = seeding == Seeding::crowd || seeding == Seeding::crowds
                          ? crowded_ball(points, is_taken, stream)
                          : Ball{centre_of_cell(points, seeding, stream), 0};
    const std::vector<double> distances = distances_from(points, ball.centre);
    const double radius =
        ball.squared_radius > 0 ? ball.squared_radius : cell_radius(distances, points.width(), seeding, stream);
    for (size_t i = 0; i < labels.size(); ++i) {
      if (distances[i] <= radius) labels[i] = static_cast<int>(cell);
      if (distances[i] <= kCrowdsApart * radius) is_taken[i] = true;
    }
  }
  return labels;
}

}  // namespace bellmix
