#pragma once

#include "fit/final_run.hpp"
#include "search/search.hpp"

namespace bellmix {

// Searches for a start, unless the options have one, and runs it to the end.
Solution solve(const Problem& problem, const FitOptions& options, Effort effort = Effort::full,
               const Hints& hints = {});

// The optimum of a short search, with no final run.
Model rough_fit(const Problem& problem);

}  // namespace bellmix
