#include "data/ties.hpp"

#include <algorithm>
#include <cmath>

namespace bellmix {
namespace {

// A Gaussian of this deviation, in steps, gives one cell of a grid a probability of 1.
constexpr double kDeviationOfOneCell = 0.3989422804014327;
// A point mass is spread over this share of the other rows' local spread. One with under kFullMass of the rows is
// spread less, which still keeps its density under that of the rows around it.
constexpr double kMassBlur = 0.25;
constexpr double kFullMass = 0.02;
// One with over this share is spread as widely as the whole column, so that a few other rows do not outweigh clusters.
constexpr double kSparse = 0.95;
// A mass has over this many times the rows of its neighbours. On a grid it must also be clear of chance, and the column
// must have more values than a flag or a short scale has.
constexpr double kMassRatio = 4;
constexpr double kChanceDeviations = 3;
constexpr size_t kLeastLevels = 8;

// The median over rows of the distance to the next value.
double typical_gap(const std::vector<Tally>& distinct) {
  std::vector<Tally> gaps;
  double half = 0;
  for (size_t i = 0; i < distinct.size(); ++i) {
    const double below = i > 0 ? distinct[i].value - distinct[i - 1].value : kInf;
    const double above = i + 1 < distinct.size() ? distinct[i + 1].value - distinct[i].value : kInf;
    gaps.push_back({std::min(below, above), distinct[i].rows});
    half += distinct[i].rows / 2;
  }
  std::ranges::sort(gaps, {}, &Tally::value);
  size_t middle = 0;
  while ((half -= gaps[middle].rows) > 0) ++middle;
  return gaps[middle].value;
}

bool is_mass(const std::vector<Tally>& distinct, size_t i, bool on_grid) {
  const double beside =
      std::max({i > 0 ? distinct[i - 1].rows : 0, i + 1 < distinct.size() ? distinct[i + 1].rows : 0, 1.0});
  if (!on_grid) return distinct[i].rows > kMassRatio * beside;
  return distinct.size() >= kLeastLevels &&
         distinct[i].rows > kMassRatio * beside + kChanceDeviations * std::sqrt(beside);
}

double deviation_from_commonest(const std::vector<Tally>& distinct, std::array<double, 2> ends, double rows) {
  const double commonest = std::ranges::max(distinct, {}, &Tally::rows).value;
  const double lightest = std::ranges::min(distinct, {}, &Tally::rows).rows;
  double length = std::sqrt(lightest) * std::hypot(ends[0] - commonest, ends[1] - commonest);
  for (const Tally& other : distinct) length = std::hypot(length, std::sqrt(other.rows) * (other.value - commonest));
  return length / std::sqrt(rows);
}

}  // namespace

double grid_step(const std::vector<Tally>& distinct) {
  double least = kInf;
  for (size_t i = 1; i < distinct.size(); ++i) least = std::min(least, distinct[i].value - distinct[i - 1].value);
  double near_length = 0;
  double near_steps = 0;
  for (size_t i = 1; i < distinct.size(); ++i) {
    const double steps = (distinct[i].value - distinct[i - 1].value) / least;
    // Values that were stored in single precision, or to a few digits, miss their places by a little.
    if (std::abs(steps - std::round(steps)) > 0.02 + 0.002 * steps) return 0;
    if (steps > 10) continue;
    near_length += steps * least;
    near_steps += std::round(steps);
  }
  return near_length / near_steps;
}

double local_spread(const std::vector<double>& sorted) {
  const size_t window = std::max<size_t>(sorted.size() / 32, 2);
  std::vector<double> widths;
  for (size_t i = window; i < sorted.size(); i += window) {
    if (sorted[i] > sorted[i - window]) widths.push_back(sorted[i] - sorted[i - window]);
  }
  if (widths.empty()) return 0;
  std::ranges::sort(widths);
  const double median = widths[(widths.size() - 1) / 2] / 2 + widths[widths.size() / 2] / 2;
  return median * real(widths.size()) / 3;
}

std::vector<Tally> merged(const std::vector<Tally>& sorted, double magnitude) {
  std::vector<Tally> distinct;
  distinct.reserve(sorted.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    const double rounding = 8 * kEpsilon * std::max(std::abs(sorted[i].value), magnitude);
    if (i == 0 || sorted[i].value - sorted[i - 1].value > rounding) distinct.push_back({sorted[i].value, 0});
    distinct.back().rows += sorted[i].rows;
  }
  return distinct;
}

Ties measure_ties(const std::vector<Tally>& distinct, const std::vector<double>& sorted, std::array<double, 2> ends) {
  Ties ties{.levels = distinct.size()};
  if (distinct.size() < 2 || std::ranges::max(distinct, {}, &Tally::rows).rows < 2) return ties;
  ties.grid = grid_step(distinct);
  ties.least_deviation = ties.blur = kDeviationOfOneCell * ties.grid;

  std::vector<Tally> others;
  std::vector<double> masses;
  double rows = 0;
  double heaviest = 0;
  double repeats = 0;  // the other rows that share their values, less those that do not
  for (size_t i = 0; i < distinct.size(); ++i) {
    rows += distinct[i].rows;
    if (is_mass(distinct, i, ties.grid > 0)) {
      masses.push_back(distinct[i].value);
      heaviest = std::max(heaviest, distinct[i].rows);
    } else {
      others.push_back(distinct[i]);
      repeats += distinct[i].rows >= 2 ? distinct[i].rows : -distinct[i].rows;
    }
  }
  if (ties.grid == 0 && repeats > 0 && others.size() > 1) ties.blur = kDeviationOfOneCell * typical_gap(others);
  if (masses.empty()) return ties;

  ties.has_masses = true;
  std::vector<double> rest = sorted;
  std::erase_if(rest, [&](double value) { return std::ranges::binary_search(masses, value); });
  const double spread = local_spread(rest);
  const double scale = spread > 0 ? spread : typical_gap(distinct);
  ties.blur = std::max(ties.blur, kMassBlur * scale * std::min(heaviest / rows / kFullMass, 1.0));
  if (heaviest > kSparse * rows) ties.blur = std::max(ties.blur, deviation_from_commonest(distinct, ends, rows));
  return ties;
}

}  // namespace bellmix
