#include "data/weights.hpp"

#include <algorithm>
#include <cmath>

#include "data/ties.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// Whole weights of a smaller mean are taken for counts without question. A table of counts has some this small, or
// else fills this share of its lattice.
constexpr double kLargeWeight = 10;
constexpr double kWellFilled = 0.25;
// Shares are tried as counts of up to this many rows in the emptiest bin. Failing that, they stand for so many rows.
constexpr int kMostInEmptiest = 200;
constexpr double kRowsOfSmoothShares = 1e6;
constexpr size_t kLeastBins = 5;

// The share of its points that the rows fill, if they are distinct points of a lattice. Otherwise 0.
double lattice_fill(const Sample& glance, double rows) {
  if (std::ranges::count(glance.distinct_rows(), 0.0) > 0 || glance.size() < 2) return 0;
  double fill = rows;
  for (size_t j = 0; j < glance.width(); ++j) {
    std::vector<Tally> values;
    for (size_t i = 0; i < glance.size(); ++i) {
      if (!std::isnan(glance.column(j)[i])) values.push_back({glance.column(j)[i], 2});
    }
    std::ranges::sort(values, {}, &Tally::value);
    values = merged(values, 0);
    if (values.size() < 2) continue;
    const double step = grid_step(values);
    if (step == 0) return 0;
    fill /= (values.back().value - values.front().value) / step + 1;
  }
  return std::max(fill, kEpsilon);
}

// The least total of which the weights are shares.
double total_of_shares(const std::vector<double>& weights) {
  const double least = std::ranges::min(weights);
  for (int emptiest = 1; emptiest <= kMostInEmptiest; ++emptiest) {
    const double unit = least / emptiest;
    const auto is_whole = [unit](double weight) { return std::abs(std::remainder(weight / unit, 1)) < 1e-4; };
    if (std::ranges::max(weights) < 1e9 * unit && std::ranges::all_of(weights, is_whole))
      return std::round(std::reduce(weights.begin(), weights.end()) / unit);
  }
  return kRowsOfSmoothShares;
}

}  // namespace

void WeightReading::require_certain(const char* what_depends) const {
  if (doubt == nullptr) return;
  fail(what_depends, " on how many rows sample_weight stands for, and ", doubt,
       ": fit with weight_type='counts' and the numbers of rows, or weight_type='survey' if only their ratios matter");
}

WeightReading read_weights(const Summary::Counts& counts, const Sample& glance, std::optional<WeightType> type) {
  const double rows = real(counts.usable_rows);
  if (!counts.weighted) return {rows, rows, true};
  const double sum = counts.weight_sum * counts.largest_weight;
  const double total = counts.whole_weights ? std::round(sum) : sum;
  const double effective = square(counts.weight_sum) / counts.weight_squares;
  if (type == WeightType::survey) return {effective, effective, false};
  if (type == WeightType::counts || (counts.whole_weights && total < kLargeWeight * rows)) return {total, total, true};

  const double fill = lattice_fill(glance, rows);
  if (counts.whole_weights) {
    const bool is_table = fill >= kWellFilled || (fill > 0 && counts.least_weight < kLargeWeight);
    if (is_table) return {total, total, true};
    return {total, effective, false, "its whole numbers are large, and the rows of X are no table of counts"};
  }
  const bool is_histogram = fill >= kWellFilled && glance.size() >= kLeastBins && effective < rows * (1 - 1e-9);
  if (!is_histogram) return {effective, effective, false};
  const double evidence = glance.size() == counts.usable_rows ? total_of_shares(glance.weights()) : kRowsOfSmoothShares;
  return {effective, std::max(evidence, effective), true,
          "it looks like the shares of a histogram, whose number of rows is unknown"};
}

}  // namespace bellmix
