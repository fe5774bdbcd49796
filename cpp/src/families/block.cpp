#include "families/block.hpp"

#include <algorithm>
#include <cmath>

#include "support/elementwise.hpp"
#include "support/numbers.hpp"

namespace bellmix {

Block::Block(const DataView& data, size_t first, size_t rows, const double* weights)
    : cells_(cells_of(data, first, rows)), padded_(round_up(rows, kRowMultiple)), weights_(weights) {}

bool Block::load(std::span<const size_t> columns, const double* scales, double* x, double idle_value) {
  const bool any_missing = kernels().gather(cells_, columns.data(), scales, columns.size(), padded_, x);
  if (weights_ != nullptr) kernels().blank_idle_rows(weights_, columns.size(), padded_, idle_value, x);
  if (!any_missing) may_have_empty_rows_ = false;
  if (!may_have_empty_rows_) return any_missing;
  for (size_t i = 0; i < padded_; ++i) {
    for (size_t j = 0; j < columns.size() && observed_[i] == 0; ++j) {
      observed_[i] = std::isnan(x[j * kBlockRows + i]) ? 0 : 1;
    }
  }
  may_have_empty_rows_ = std::count(observed_.begin(), observed_.begin() + padded_, 0) > 0;
  return true;
}

const double* zero_column() {
  alignas(64) static constexpr std::array<double, kBlockRows> kZeros{};
  return kZeros.data();
}

}  // namespace bellmix
