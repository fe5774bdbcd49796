#pragma once

#include <functional>

#include "em/model.hpp"

namespace bellmix {

struct PassOptions {
  bool removal_costs = false;
  bool needs_sums = true;  // false may leave the families' sums at zero
  // Edits a block's joint log-densities, given its first row and row count. Starts use it to impose a partition.
  std::function<void(size_t, size_t, double*)> guide = {};
};

// The E-step and the accumulation, fused over blocks that stay in cache.
void gather_statistics(const Model& model, const Observations& rows, const PassOptions& options,
                       Statistics& statistics);

}  // namespace bellmix
