#include "data/profile.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>

#include "data/overview.hpp"
#include "data/ties.hpp"
#include "data/turns.hpp"
#include "kernels/kernels.hpp"
#include "linalg/matrix.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// A component may shrink to this share of the least gap between two values.
constexpr double kFloorShare = 1e-3;

// Mispredicted branches make the standard sort most of the cost of a small fit.
void sort(std::vector<double>& values) { boost::sort::pdqsort_branchless(values.begin(), values.end()); }

double quantile(const std::vector<double>& sorted, double p) {
  const double position = p * real(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const double share = position - real(below);
  return share == 0 ? sorted[below] : (1 - share) * sorted[below] + share * sorted[below + 1];
}

// Sets the floor and the step from the gaps between sorted values. Gaps at the level of rounding count as ties.
void measure_gaps(const Overview& data, const std::vector<double>& sorted, double magnitude, ColumnProfile& profile) {
  double least = kInf;
  bool tied = data.weights().are_copies && data.evidence() > real(data.usable_rows());
  for (size_t i = 1; i < sorted.size(); ++i) {
    const double gap = sorted[i] - sorted[i - 1];
    if (gap > 8 * kEpsilon * std::max(std::abs(sorted[i]), magnitude)) {
      least = std::min(least, gap);
    } else {
      tied = true;
    }
  }
  profile.floor = std::max(kFloorShare * std::min(least, profile.spread), kEpsilon * magnitude);
  profile.step = tied && least < kInf ? least : 0;
}

// `place` maps a cell to where `sorted` has it.
template <class Place>
std::vector<Tally> counted(const Overview& data, size_t column, const std::vector<double>& sorted, const Place& place) {
  const Sample& glance = data.glance();
  std::vector<Tally> rows;
  rows.reserve(sorted.size() + 2);
  if (data.counts().weighted && data.weights().are_copies) {
    for (size_t i = 0; i < glance.size(); ++i) {
      if (!std::isnan(glance.column(column)[i])) rows.push_back({place(glance.column(column)[i]), glance.weights()[i]});
    }
    std::ranges::sort(rows, {}, &Tally::value);
  } else {
    for (const double value : sorted) rows.push_back({value, 1});
  }
  return rows;
}

// A table of counts is described as its rows would be, by evenly spaced ones among them.
std::vector<double> as_rows(const Overview& data, const std::vector<Tally>& rows, const std::vector<double>& sorted) {
  constexpr double kMostRows = 1024;
  if (!data.counts().weighted || !data.weights().are_copies || rows.empty()) return sorted;
  double total = 0;
  for (const Tally& row : rows) total += row.rows;
  const double each = total / std::max(std::round(std::min(total, kMostRows)), real(rows.size()));
  std::vector<double> values;
  double passed = 0;
  for (const Tally& row : rows) {
    for (passed += row.rows; (real(values.size()) + 0.5) * each < passed;) values.push_back(row.value);
  }
  return values;
}

// The ends of the range count, in case the glance saw one value alone.
Ties ties_of(std::vector<Tally> rows, const std::vector<double>& sorted, std::array<double, 2> ends, double magnitude) {
  if (rows.empty() || rows.front().value == rows.back().value) {
    for (const double end : ends) rows.push_back({end, 1});
    std::ranges::sort(rows, {}, &Tally::value);
  }
  return measure_ties(merged(rows, magnitude), sorted, ends);
}

ColumnProfile profile_line(const Overview& data, size_t column) {
  const ColumnRange& range = data.range(column);
  ColumnProfile profile{.low = range.low, .high = range.high, .centre = range.low, .constant = range.low == range.high};
  if (std::max(-range.low, range.high) > 1e300)
    fail(data.describe(column), " of X has values beyond 1e300: rescale it");
  if (profile.constant) {
    profile.ties.levels = 1;
    // Nothing but its size can give a constant a scale.
    profile.spread = profile.floor = profile.local_spread = kFloorShare * (range.low == 0 ? 1 : std::abs(range.low));
  } else {
    std::vector<double> seen = observed_values(data, column);
    if (seen.empty()) seen = {range.low, range.high};
    sort(seen);
    std::vector<Tally> rows = counted(data, column, seen, std::identity());
    const std::vector<double> sorted = as_rows(data, rows, seen);
    profile.centre = quantile(sorted, 0.5);
    profile.spread = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 1.349;
    if (profile.spread <= 8 * kEpsilon * std::abs(profile.centre)) {
      for (const double value : sorted) profile.spread += std::abs(value - profile.centre) / real(sorted.size());
    }
    if (profile.spread == 0) profile.spread = (range.high - range.low) / real(sorted.size());
    const double local = local_spread(sorted);
    profile.local_spread = local > 0 ? std::min(local, profile.spread) : profile.spread;
    measure_gaps(data, seen, std::abs(profile.centre) + profile.local_spread, profile);
    profile.ties =
        ties_of(std::move(rows), sorted, {range.low, range.high}, std::abs(profile.centre) + profile.local_spread);
  }
  if (profile.spread < 1e-300) fail(data.describe(column), " of X varies by less than 1e-300: rescale it");
  if (range.high - range.low > 1e100 * profile.local_spread) {
    fail(data.describe(column), " of X runs from ", range.low, " to ", range.high,
         ", over 1e100 times its typical spread: is one of those a code for a missing value?");
  }
  profile.unit = std::ldexp(1.0, std::ilogb(profile.spread));
  return profile;
}

}  // namespace

std::vector<double> observed_values(const Overview& data, size_t column) {
  const Sample& sample = data.glance();
  std::vector<double> values(sample.column(column), sample.column(column) + sample.size());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

std::vector<ColumnProfile> profile_lines(const Overview& data, const Columns& columns) {
  std::vector<ColumnProfile> profiles(columns.size());
  parallel_for(columns.size(), 50 * real(columns.size() * data.glance().size()),
               [&](size_t j) { profiles[j] = profile_line(data, columns[j]); });
  return profiles;
}

ColumnProfile profile_angle(const Overview& data, size_t column, const Circle& circle) {
  const ColumnRange& range = data.range(column);
  const double largest = std::max(-range.low, range.high);
  const Turn turn =
      resolve_turn(circle, largest, range.low < 0, data.is_table() ? data.describe(column) + " of X" : "X");
  ColumnProfile profile{.low = turn.low,
                        .high = turn.low + turn.period,
                        .constant = range.low == range.high,
                        .is_angle = true,
                        .turn = turn};
  if (largest > 1e12 * turn.period) {
    fail(data.describe(column), " of X reaches ", largest,
         ", too many turns to have a direction: is it a code for a missing value?");
  }
  std::vector<double> offsets = observed_values(data, column);
  if (offsets.empty()) offsets = {range.low, range.high};
  // Offsets from one of the angles do not depend on where the turn starts.
  const double origin = offsets[0];
  for (double& angle : offsets) angle -= origin;
  kernels().wrap(offsets.data(), offsets.size(), -turn.period / 2, turn.period, offsets.data());
  sort(offsets);
  const auto offset = [&](double angle) { return wrapped(angle - origin, {turn.period, -turn.period / 2}); };
  std::vector<Tally> rows = counted(data, column, offsets, offset);
  const std::vector<double> sorted = as_rows(data, rows, offsets);
  profile.centre = origin + quantile(sorted, 0.5);
  profile.spread = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 1.349;
  if (profile.spread <= 8 * kEpsilon * (largest + turn.period)) profile.spread = turn.period / 100;
  profile.local_spread = profile.spread;
  measure_gaps(data, offsets, largest + turn.period, profile);
  profile.ties = ties_of(std::move(rows), sorted, {offset(range.low), offset(range.high)}, largest + turn.period);
  return profile;
}

std::vector<ColumnProfile> profile_sphere(const Overview& data) {
  if (data.width() < 2) fail("directions need X of shape (n, d) with at least 2 columns");
  if (data.counts().first_zero_row != Summary::kNoRow)
    fail("row ", data.counts().first_zero_row, " of X is zero, so it has no direction");
  if (data.counts().first_incomplete_row != Summary::kNoRow) {
    fail("row ", data.counts().first_incomplete_row, " of X is partly missing, so it has no direction");
  }
  const Sample& sample = data.glance();
  Matrix rows = as_matrix(sample.column(0), data.width(), sample.size()).transpose();
  for (auto row : rows.rowwise()) row.stableNormalize();
  Vector mean = rows.colwise().mean();
  mean = mean.norm() > 1e-8 ? mean.normalized() : Vector(rows.row(0));
  std::vector<double> chords = values_of(Vector((rows.rowwise() - mean.transpose()).rowwise().norm()));
  sort(chords);
  const double rounding = 4 * kEpsilon * std::sqrt(real(data.width()));
  const double spread = std::max(quantile(chords, 0.9) / std::sqrt(real(data.width() - 1)), rounding);
  std::vector<ColumnProfile> profiles(
      data.width(), {.spread = spread, .local_spread = spread, .floor = std::max(1e-6 * spread, rounding)});
  for (size_t j = 0; j < data.width(); ++j) profiles[j].centre = mean[index_of(j)];
  return profiles;
}

}  // namespace bellmix
