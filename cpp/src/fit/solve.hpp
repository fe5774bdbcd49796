#pragma once

#include "fit/final_run.hpp"
#include "search/search.hpp"

namespace bellmix {

// Searches for a start, unless the options have one, and runs it to the end. `lead` is as for search_for_start.
Solution solve(const Problem& problem, const FitOptions& options, Effort effort = Effort::full,
               const Model* lead = nullptr);

}  // namespace bellmix
