#pragma once

// Where clusters lie apart, most components cannot matter to a row. Rows are then regrouped by their nearest component,
// and each block goes through the usual kernels with only the components that a bound cannot rule out.

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "data/block.hpp"
#include "support/function_ref.hpp"

namespace bellmix {

// A component is left out only if it lies this far under another in log-density, and so below rounding.
constexpr double kNegligibleLog = 37;

// A family's bounds, for one pass.
class Screen {
 public:
  // What the components look like from one of them.
  class Anchor {
   public:
    virtual ~Anchor() = default;
    // Lists the components that may matter to a block, rising. It lists none if it cannot tell.
    virtual void select(Block& block, std::vector<size_t>& active) = 0;
  };

  virtual ~Screen() = default;
  // Writes a component near each padded row, as a double. A poor choice costs time, but no accuracy.
  virtual void nearest(Block& block, double* index) const = 0;
  virtual std::unique_ptr<Anchor> anchor(size_t k) const = 0;
};

// Rows in the order of their nearest components. It depends on the rows and the model alone.
class Regrouping {
 public:
  // It bounds the memory of the order, and keeps each group near in memory.
  static constexpr size_t kMostRows = size_t{1} << 18;

  // Up to kMostRows rows, which must outlive it, as must the screen.
  Regrouping(const Screen& screen, const Observations& rows, size_t components);

  size_t chunks() const { return divide_up(order_.size(), chunk_rows_); }
  // A copy of a block's rows, where they came from, and their components. None means all.
  using Visit = FunctionRef<void(const Observations&, std::span<const std::uint32_t>, std::span<const size_t>)>;
  void for_each_block(size_t chunk, Visit visit) const;

 private:
  const Screen& screen_;
  const Observations& rows_;
  std::vector<std::uint32_t> order_;
  std::vector<size_t> ends_;  // of each component's rows in that
  size_t chunk_rows_;
  // Those that are nearest to no row. They are always kept, since EM's step can bring one back from any distance.
  std::vector<size_t> strays_;
};

}  // namespace bellmix
