#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>

#include "data/observations.hpp"
#include "data/prefetch.hpp"
#include "kernels/kernels.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// Up to kBlockRows rows of the caller's data, on their way through the families.
class Block {
 public:
  // `weights` has an entry for each padded row, or is null.
  Block(const Observations& data, size_t first, size_t rows, const double* weights = nullptr);

  size_t rows() const { return cells_.rows; }
  // The row count that kernels take. The padding holds ones.
  size_t padded() const { return padded_; }

  // Copies columns, times their scales, into x. Rows of zero weight get `idle_value`. True if a cell is missing.
  bool load(std::span<const size_t> columns, const double* scales, double* x, double idle_value = 1);

  // Whether nothing was observed in a row, of all the columns loaded so far.
  bool is_empty(size_t row) const { return (may_have_empty_rows_ && observed_[row] == 0) || meaningless_[row]; }
  bool may_have_empty_rows() const { return may_have_empty_rows_ || meaningless_.any(); }
  // Writes the weights, or ones if they are null, with zero for the empty rows.
  void weights_without_empty_rows(const double* weights, double* out) const;
  // Makes a row count as empty, whatever else it holds.
  void discard(size_t row) { meaningless_[row] = true; }

  // Keeps a block without gaps to some components, which then take the first columns of the joint. None means all.
  void keep_to(std::span<const size_t> components) { active_ = components; }
  std::span<const size_t> active() const { return active_; }

  // Fetches a part of the next block. Elliptical calls it between components.
  void fetch_ahead() const { next_.step(); }
  void plan_fetch(const Prefetch& next) { next_ = next; }

  // Says that sums will follow the log-densities, so that a family may keep work from one for the other.
  void expect_sums() { expects_sums_ = true; }
  // Memory for that work, or null if no sums follow or it would be large. No Scratch younger than the block may be
  // alive.
  double* keep(size_t count);
  double* kept() const { return kept_ ? kept_->data() : nullptr; }

 private:
  Cells cells_;
  std::span<const size_t> active_;
  mutable Prefetch next_;
  size_t padded_;
  const double* weights_;
  bool may_have_empty_rows_ = true;
  bool has_marks_ = false;
  bool expects_sums_ = false;
  std::optional<Scratch> kept_;
  std::array<double, kBlockRows> observed_;
  std::bitset<kBlockRows> meaningless_;
};

// Of the block that starts at row `first`, if there is one and the data are too large to stay in the cache.
inline Prefetch prefetch_block(const DataView& data, size_t first, size_t steps) {
  if (data.rows() * data.columns() < 50'000 || first + kBlockRows > data.rows()) return {};
  return {data.slice(first, kBlockRows), steps};
}

// One block column of zeros.
const double* zero_column();

}  // namespace bellmix
