#include "fit/dataset.hpp"

#include <algorithm>
#include <cmath>

#include "em/scoring.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

std::string column_text(size_t column, const std::vector<std::string>& names) {
  return "column " + std::to_string(column) + (names.empty() ? "" : " ('" + names[column] + "')");
}

}  // namespace

void check_values(const Summary::Counts& counts, bool is_table, const std::vector<std::string>& names) {
  if (counts.first_bad_weight != Summary::kNoRow) {
    fail("sample_weight must be finite and at least 0, but is not at row ", counts.first_bad_weight);
  }
  if (counts.first_infinite_row != Summary::kNoRow) {
    fail("X has an infinite value at row ", counts.first_infinite_row,
         is_table ? ", " + column_text(counts.infinite_column, names) : "");
  }
}

Dataset::Dataset(Source& source, bool is_table, std::vector<std::string> names)
    : source_(source),
      is_table_(is_table),
      names_(std::move(names)),
      summary_(source.summary()),
      glance_(check_and_glance(source)) {}

Sample Dataset::check_and_glance(Source& source) {
  const Summary::Counts& counts = summary_.counts;
  if (!names_.empty() && names_.size() != width())
    fail("there are ", names_.size(), " column names for ", width(), " columns");
  if (counts.rows == 0) fail("X has no rows");
  check_values(counts, is_table_, names_);
  if (counts.usable_rows == 0) {
    fail(counts.weighted ? "sample_weight is zero for every row of X that has a value" : "X has only missing values");
  }
  for (size_t j = 0; j < width(); ++j) {
    if (range(j).count == 0) fail(describe(j), " of X has only missing values");
  }
  n_samples_ = real(counts.usable_rows);
  if (counts.weighted) {
    n_samples_ = counts.whole_weights ? std::round(counts.weight_sum * counts.largest_weight)
                                      : square(counts.weight_sum) / counts.weight_squares;
    const double scale = n_samples_ / counts.weight_sum / counts.largest_weight;
    if (!std::isfinite(scale)) fail("sample_weight is too small for float64: rescale it");
    source.scale_weights(counts.whole_weights ? 1 : scale);
  }
  return sample(std::max<size_t>(1024, 2 * width() + 64), 0);
}

void Dataset::check_count(size_t components) const {
  if (components > usable_rows())
    fail("n_components is ", components, ", but X has only ", usable_rows(), " usable rows");
}

std::string Dataset::describe(size_t column) const { return column_text(column, names_); }

// A fifth more rows than are wanted pass it on average, unless some are heavy enough to pass for certain.
double Dataset::least_priority(size_t size) const {
  const double priority = n_samples_ / (1.2 * real(size));
  const double heaviest = summary_.counts.weighted ? n_samples_ / summary_.counts.weight_sum : 1;
  return priority > heaviest ? priority : 0;
}

Sample Dataset::sample(size_t size, std::uint64_t seed) const {
  const Summary::Counts& counts = summary_.counts;
  const bool stratified = !counts.weighted && (counts.usable_rows == counts.rows || counts.rows <= size);
  const SampleRequest request{size, counts.rows, seed, stratified, stratified ? 0 : least_priority(size)};
  return {source_.offer(request, nullptr), request, width()};
}

Sample Dataset::sample_surprises(size_t size, std::uint64_t seed, const Model& model, const Sample& plain) const {
  std::vector<double> log_density(plain.size());
  score_rows(model.joint(), plain.values(), {.log_density = log_density.data()});
  const auto quantile = [&](double p) {
    const auto at = log_density.begin() + static_cast<std::ptrdiff_t>(p * real(log_density.size()));
    std::ranges::nth_element(log_density, at);
    return *at;
  };
  const double typical = quantile(0.5);
  const double deviation = std::max(typical - quantile(0.16), 0.5);
  const SampleRequest request{size, summary_.counts.rows, seed, false, least_priority(size), typical, deviation};
  return {source_.offer(request, &model), request, width()};
}

}  // namespace bellmix
