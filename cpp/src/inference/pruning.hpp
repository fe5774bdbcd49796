#pragma once

#include "search/problem.hpp"

namespace bellmix {

// Variational steps empty a needless component only slowly, or never. This empties those that the bound is higher
// without, and orders the rest by falling weight, which the Dirichlet process favours.
Model pruned(const Problem& problem, const Model& start);

}  // namespace bellmix
