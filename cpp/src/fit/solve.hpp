#pragma once

#include <vector>

#include "bellmix/fit.hpp"
#include "search/search.hpp"

namespace bellmix {

// The final run on all rows.
struct Solution {
  Model model;
  Statistics statistics;
  double initial_log_likelihood;
  std::vector<double> history;
  StopReason stop_reason;
  std::vector<size_t> collapsed;
};

// Searches for a start, unless the options have one, and runs it to the end. `lead` is as for search_for_start.
Solution solve(const Problem& problem, const FitOptions& options, Effort effort = Effort::full,
               const Model* lead = nullptr);

}  // namespace bellmix
