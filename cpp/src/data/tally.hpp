#pragma once

#include <optional>
#include <vector>

#include "data/overview.hpp"

namespace bellmix {

// The distinct rows of data that repeat few of them many times, each with its count as its weight.
class RowCounts {
 public:
  // None unless that leaves at least `least` rows, and far fewer than there were.
  static std::optional<RowCounts> of(const Overview& data, const Observations& rows, size_t least);

  Observations rows() const;

 private:
  RowCounts() = default;

  Layout layout_;  // without the weights
  std::vector<double> cells_;
  std::vector<double> counts_;
};

}  // namespace bellmix
