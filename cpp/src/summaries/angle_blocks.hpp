#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "bellmix/circular.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Checked angles and weights, read in blocks. Missing angles come with zero weight.
class AngleBlocks {
 public:
  // Looks at the weights, so that they can be divided by the largest.
  AngleBlocks(const DataView& angles, const std::optional<DataView>& weights);

  struct Range {
    double low = kInf;
    double high = -kInf;

    void extend(const Range& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
    double largest() const { return std::max({-low, high, 0.0}); }
    // Refuses degrees that were given as radians, in the argument of this name.
    Turn turn(const Circle& circle, std::string_view name = "x") const;
  };

  double weight_unit() const { return weight_unit_; }
  // The first finite one that has weight, or 0.
  double first_angle(size_t column) const;

  // Sets `total` to the sum of what add(angles, weights, padded rows, sums) adds over the blocks of a column, and
  // returns the range of the angles that count, which must be finite. `angles` has room for two block columns.
  Range sum(size_t column, double cycles_each, std::span<double> total,
            FunctionRef<void(double*, const double*, size_t, double*)> add) const;

 private:
  DataView angles_;
  std::optional<DataView> weights_;
  double weight_unit_ = 1;
};

// Its direction is not yet placed in a turn. Extends `range` by the column's.
Resultant resultant_of(const AngleBlocks& blocks, size_t column, double period, AngleBlocks::Range& range);

}  // namespace bellmix
