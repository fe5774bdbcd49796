#pragma once

#include <utility>
#include <vector>

#include "bellmix/distribution.hpp"

namespace bellmix {

/// Independent groups of columns, such as measurements beside angles. The density is the product of the parts'.
class Product : public Distribution {
 public:
  struct Part {
    std::vector<std::size_t> columns;
    Distribution distribution;
  };

  /// Between them, the parts hold each column from 0 up exactly once, or it throws std::invalid_argument.
  explicit Product(const std::vector<Part>& parts);
  explicit Product(Distribution other) : Distribution(std::move(other), "Product") {}

  std::vector<Part> parts() const;
};

}  // namespace bellmix
