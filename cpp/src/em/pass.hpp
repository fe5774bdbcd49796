#pragma once

#include <functional>
#include <optional>

#include "em/model.hpp"

namespace bellmix {

// Rows in memory, with their weights.
struct Rows {
  DataView values;
  std::optional<DataView> weights = std::nullopt;
  double weight_scale = 1;
};

// Fills the weights of one block: those of the rows, and zeros for the padding. Returns null if they are all one.
const double* load_weights(const Rows& rows, size_t first, size_t count, double* buffer);

struct PassOptions {
  bool removal_costs = false;
  // Edits a block's joint log-densities, given its first row and row count. Starts use it to impose a partition.
  std::function<void(size_t, size_t, double*)> guide = {};
};

// The E-step and the accumulation, fused over blocks that stay in cache.
void gather_statistics(const Model& model, const Rows& rows, const PassOptions& options, Statistics& statistics);

}  // namespace bellmix
