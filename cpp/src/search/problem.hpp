#pragma once

#include <cstdint>
#include <optional>

#include "em/dataset.hpp"

namespace bellmix {

// What the caller asks of every run.
struct RunOptions {
  std::optional<size_t> n_init;
  std::optional<size_t> max_iter;
  std::uint64_t seed = 0;
  bool accelerate = true;

  size_t at_most(size_t iterations) const { return std::min(iterations, max_iter.value_or(iterations)); }
};

// A model to fit to some data.
struct Problem {
  const Dataset& data;
  Model start;  // at `init` if there is one; otherwise every component covers all the data
  RunOptions runs;

  const Specification& specification() const { return start.specification(); }
  size_t components() const { return specification().components; }
};

}  // namespace bellmix
