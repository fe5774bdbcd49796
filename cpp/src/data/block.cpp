#include "data/block.hpp"

#include <algorithm>
#include <utility>

#include "kernels/elementwise.hpp"
#include "support/numbers.hpp"

namespace bellmix {

Block::Block(const Observations& data, size_t first, size_t rows, const double* weights)
    : cells_(cells_of(data.values(), first, rows)), padded_(round_up(rows, kRowMultiple)), weights_(weights) {}

bool Block::load(std::span<const size_t> columns, const double* scales, double* x, double idle_value) {
  const bool any_missing = kernels().gather(cells_, columns.data(), scales, columns.size(), padded_, x);
  if (weights_ != nullptr) kernels().blank_idle_rows(weights_, columns.size(), padded_, idle_value, x);
  if (!any_missing) may_have_empty_rows_ = false;
  if (!may_have_empty_rows_) return any_missing;
  if (!std::exchange(has_marks_, true)) observed_.fill(0);
  for (size_t j = 0; j < columns.size() && may_have_empty_rows_; ++j) {
    may_have_empty_rows_ = kernels().mark_observed(x + j * kBlockRows, padded_, observed_.data());
  }
  return true;
}

void Block::weights_without_empty_rows(const double* weights, double* out) const {
  const double one = 1;
  if (weights != nullptr) std::copy_n(weights, padded_, out);
  if (weights == nullptr) kernels().fill_columns(&one, 1, padded_, out);
  if (may_have_empty_rows_) kernels().blank_idle_rows(observed_.data(), 1, padded_, 0, out);
  for (size_t i = 0; meaningless_.any() && i < padded_; ++i) out[i] = meaningless_[i] ? 0 : out[i];
}

double* Block::keep(size_t count) {
  constexpr size_t kMostKept = size_t{1} << 21;  // 16 MB
  kept_.reset();
  if (expects_sums_ && count <= kMostKept) kept_.emplace(count);
  return kept();
}

const double* zero_column() {
  alignas(64) static constexpr std::array<double, kBlockRows> kZeros{};
  return kZeros.data();
}

}  // namespace bellmix
