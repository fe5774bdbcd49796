#include "data/overview.hpp"

#include <cmath>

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
  if (counts.first_bad_label != Summary::kNoRow) {
    fail("labels must be the indices of components, or -1 or missing where unknown, but is not at row ",
         counts.first_bad_label);
  }
  if (counts.first_infinite_row != Summary::kNoRow) {
    fail("X has an infinite value at row ", counts.first_infinite_row,
         is_table ? ", " + column_text(counts.infinite_column, names) : "");
  }
}

Overview::Overview(Summary summary, bool is_table, std::vector<std::string> names)
    : summary_(std::move(summary)), is_table_(is_table), names_(std::move(names)), weights_{} {
  if (!names_.empty() && names_.size() != width())
    fail("there are ", names_.size(), " column names for ", width(), " columns");
  if (counts().rows == 0) fail("X has no rows");
  check_values(counts(), is_table_, names_);
  if (usable_rows() == 0) {
    fail(counts().weighted ? "sample_weight is zero for every row of X that has a value" : "X has only missing values");
  }
  for (size_t j = 0; j < width(); ++j) {
    if (range(j).count == 0) fail(describe(j), " of X has only missing values");
  }
  const double rows = counts().weighted ? square(counts().weight_sum) / counts().weight_squares : real(usable_rows());
  weights_ = {rows, rows, false};
}

void Overview::set_glance(Sample glance, std::optional<WeightType> type) {
  weights_ = read_weights(counts(), glance, type);
  if (!(evidence() > 1e-100 && evidence() < 1e100))
    fail("sample_weight counts ", evidence(), " rows, which is beyond 1e-100 to 1e100: pass weight_type='survey'");
  glance.scale_to(evidence() * real(glance.size()) / real(usable_rows()));
  glance_.emplace(std::move(glance));
}

void Overview::check_count(size_t components) const {
  if (components > usable_rows())
    fail("n_components is ", components, ", but X has only ", usable_rows(), " usable rows");
  if (counts().label_limit > components) {
    fail("labels name component ", counts().label_limit - 1, ", but n_components is ", components,
         ": they count from 0");
  }
}

std::string Overview::describe(size_t column) const { return column_text(column, names_); }

}  // namespace bellmix
