#pragma once

#include <algorithm>
#include <cstddef>

#include "bellmix/data.hpp"

namespace bellmix {

// Brings rows into the cache a little at each step, so that memory works while the kernels do.
class Prefetch {
 public:
  Prefetch() = default;
  // Fetches nothing if the cells are scattered, or so many that they would evict those in use.
  Prefetch(const DataView& rows, std::size_t steps) {
    const std::ptrdiff_t cell = rows.is_single_precision() ? sizeof(float) : sizeof(double);
    const auto columns = static_cast<std::ptrdiff_t>(rows.columns());
    const bool by_column = rows.column_stride() > rows.row_stride();
    if (rows.row_stride() <= 0 || rows.row_stride() > 2 * cell * (by_column ? 1 : columns) || columns > kMostColumns)
      return;
    run_ = rows.bytes();
    run_bytes_ = static_cast<std::ptrdiff_t>(rows.rows()) * rows.row_stride();
    run_stride_ = rows.column_stride();
    runs_left_ = by_column ? columns : 1;
    step_bytes_ = runs_left_ * run_bytes_ / static_cast<std::ptrdiff_t>(steps) + 1;
  }

  void step() {
    for (std::ptrdiff_t left = step_bytes_; left > 0 && runs_left_ > 0;) {
      const std::ptrdiff_t end = std::min(done_ + left, run_bytes_);
      left -= end - done_;
      for (; done_ < end; done_ += kCacheLine) __builtin_prefetch(run_ + done_, 0, 2);
      if (done_ < run_bytes_) return;
      done_ = 0;
      if (--runs_left_ > 0) run_ += run_stride_;
    }
  }

 private:
  static constexpr std::ptrdiff_t kCacheLine = 64;
  static constexpr std::ptrdiff_t kMostColumns = 128;

  const char* run_ = nullptr;  // of adjacent bytes: the rows, or one of their columns
  std::ptrdiff_t run_bytes_ = 0;
  std::ptrdiff_t run_stride_ = 0;
  std::ptrdiff_t runs_left_ = 0;
  std::ptrdiff_t step_bytes_ = 0;
  std::ptrdiff_t done_ = 0;
};

}  // namespace bellmix
