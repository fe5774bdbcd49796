#pragma once

#include "fit/problem.hpp"

namespace bellmix {

// The model from which the final run on all rows starts.
Model search_for_start(const Problem& problem);

}  // namespace bellmix
