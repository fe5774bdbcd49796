#include "summaries/angle_blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "data/turns.hpp"
#include "kernels/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {

AngleBlocks::AngleBlocks(const DataView& angles, const std::optional<DataView>& weights)
    : angles_(angles), weights_(weights) {
  if (!weights) return;
  if (weights->rows() != angles.rows() || weights->columns() != angles.columns())
    fail("sample_weight must have the shape of x");
  double largest = 0;
  for (size_t j = 0; j < (weights->column_stride() == 0 ? std::min<size_t>(angles.columns(), 1) : angles.columns());
       ++j) {
    for (size_t i = 0; i < angles.rows(); ++i) {
      const double weight = (*weights)(i, j);
      if (!(weight >= 0 && weight < kInf)) fail("sample_weight must be finite and at least 0, but is not at row ", i);
      largest = std::max(largest, weight);
    }
  }
  if (largest == 0 && angles.rows() * angles.columns() > 0) fail("sample_weight is zero for every angle");
  if (largest > 0) weight_unit_ = std::ldexp(1.0, std::max(std::ilogb(largest), -1000));
}

double AngleBlocks::first_angle(size_t column) const {
  for (size_t i = 0; i < angles_.rows(); ++i) {
    if (std::isfinite(angles_(i, column)) && (!weights_ || (*weights_)(i, column) > 0)) return angles_(i, column);
  }
  return 0;
}

Turn AngleBlocks::Range::turn(const Circle& circle, std::string_view name) const {
  return resolve_turn(circle, largest(), low < 0, name);
}

AngleBlocks::Range AngleBlocks::sum(size_t column, double cycles_each, std::span<double> total,
                                    FunctionRef<void(double*, const double*, size_t, double*)> add) const {
  const size_t n = angles_.rows();
  const size_t chunk = round_up(std::max({n / 64, 4 * total.size(), size_t{8000}}), kBlockRows);
  const Kernels& kernel = kernels();
  Range whole;
  std::mutex mutex;
  parallel_sum(std::max<size_t>(divide_up(n, chunk), 1), cycles_each * real(n), total, [&](size_t index, double* sums) {
    alignas(64) std::array<double, 3 * kBlockRows> block;
    double* x = block.data();
    double* w = x + 2 * kBlockRows;
    const double one = 1;
    const double weight_scale = 1 / weight_unit_;
    Range range;
    for (size_t first = index * chunk; first < std::min(n, (index + 1) * chunk); first += kBlockRows) {
      const size_t rows = std::min(kBlockRows, n - first);
      const size_t padded = round_up(rows, kRowMultiple);
      kernel.gather(cells_of(angles_, first, rows), &column, &one, 1, padded, x);
      if (weights_) {
        kernel.gather(cells_of(*weights_, first, rows), &column, &weight_scale, 1, padded, w);
        kernel.blank_idle_rows(w, 1, padded, kNaN, x);
      } else {
        kernel.fill_columns(&one, 1, padded, w);
      }
      std::fill(w + rows, w + padded, 0.0);
      if (kernel.extend_range(x, rows, &range.low, &range.high) < real(rows)) {
        for (size_t i = 0; i < rows; ++i) w[i] = std::isnan(x[i]) ? 0 : w[i];
        kernel.blank_idle_rows(w, 1, padded, 0, x);
      }
      add(x, w, padded, sums);
    }
    const std::scoped_lock lock(mutex);
    whole.extend(range);
  });
  for (size_t i = 0; i < n && (whole.low == -kInf || whole.high == kInf); ++i) {
    if (std::isinf(angles_(i, column)) && (!weights_ || (*weights_)(i, column) > 0))
      fail("x has an infinite value at row ", i);
  }
  return whole;
}

}  // namespace bellmix
