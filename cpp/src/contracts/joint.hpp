#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "contracts/screen.hpp"
#include "data/block.hpp"
#include "support/checkpoint.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// The part of a family that scoring needs: the log-densities of some components on some columns.
class Densities {
 public:
  virtual ~Densities() = default;

  // Doubles of working memory for one block.
  virtual size_t scratch_size() const = 0;
  // A rough cost for each row, which sizes the chunks of a pass. It changes only the rounding of a result.
  virtual double cycles_per_row() const = 0;
  // Loads the block, and adds component k's log-densities to joint + k * kBlockRows.
  virtual void add_log_densities(Block& block, double* scratch, double* joint) const = 0;
  // Its bounds for a pass over so many rows, if they would save time. Then it must honour Block::active().
  virtual std::unique_ptr<Screen> screen(std::span<const double> /*log_weights*/, size_t /*rows*/,
                                         bool /*with_sums*/) const {
    return nullptr;
  }
};

// The joint log-densities of components and rows: log weights, plus a term for each group of columns.
// Part is Family for a model that is being fitted, and Densities for one that only scores.
template <class Part>
class Joint {
 public:
  struct Term {
    std::unique_ptr<Part> part;
    size_t first;    // component
    size_t scratch;  // offset
  };

  explicit Joint(size_t components) : log_weights_(components) {}

  void add(std::unique_ptr<Part> part, size_t first) {
    const size_t size = round_up(part->scratch_size(), 8);
    cycles_per_row_ += part->cycles_per_row();
    terms_.push_back({std::move(part), first, scratch_size_});
    scratch_size_ += size;
  }

  size_t components() const { return log_weights_.size(); }
  const std::vector<Term>& terms() const { return terms_; }
  std::vector<double>& log_weights() { return log_weights_; }
  const std::vector<double>& log_weights() const { return log_weights_; }
  double cycles_per_row() const { return cycles_per_row_ + 2 * real(components()); }
  size_t scratch_size() const { return scratch_size_; }

  std::unique_ptr<Screen> screen(size_t rows, bool with_sums) const {
    return terms_.size() == 1 && components() > 2 ? terms_[0].part->screen(log_weights_, rows, with_sums) : nullptr;
  }

  // Writes component k's column at joint + k * kBlockRows.
  void evaluate(Block& block, double* scratch, double* joint) const {
    const std::span<const size_t> active = block.active();
    if (active.empty()) kernels().fill_columns(log_weights_.data(), components(), block.padded(), joint);
    for (size_t slot = 0; slot < active.size(); ++slot)
      kernels().fill_columns(&log_weights_[active[slot]], 1, block.padded(), joint + slot * kBlockRows);
    add_terms_to(block, scratch, joint);
  }

  void add_terms_to(Block& block, double* scratch, double* joint) const {
    if (cycles_per_row_ > 1000) checkpoint();
    for (const Term& term : terms_) {
      term.part->add_log_densities(block, scratch + term.scratch, joint + term.first * kBlockRows);
    }
  }

 private:
  std::vector<double> log_weights_;
  std::vector<Term> terms_;
  size_t scratch_size_ = 0;
  double cycles_per_row_ = 0;
};

// A distribution arranged for the block kernels.
using Scorer = Joint<Densities>;

// The rows of one task in a pass. It depends on the problem alone, so that threads change no bit.
inline size_t chunk_rows(size_t rows, double cycles_per_row, size_t least_blocks = 1) {
  const double block_cycles = cycles_per_row * kBlockRows;
  const double blocks = std::clamp(real(rows) / kBlockRows / 256, 40e3 / block_cycles, 4e6 / block_cycles);
  return kBlockRows * std::max(static_cast<size_t>(blocks), least_blocks);
}

// For a pass that sums. Zeroing and merging a chunk's sums costs about a tenth of a block, so chunks are as long as
// they can be while 32 threads still get one each.
inline size_t pass_chunk_rows(size_t rows, double cycles_per_row) {
  return chunk_rows(rows, cycles_per_row, std::clamp<size_t>(divide_up(rows, 32 * kBlockRows), 1, 8));
}

}  // namespace bellmix
