#pragma once

#include <vector>

#include "fit/search.hpp"

namespace bellmix {

// The final run on all rows.
struct Solution {
  Model model;
  Statistics statistics;
  double initial_log_likelihood;
  std::vector<double> history;
  bool converged = false;
  std::vector<size_t> collapsed;
};

// Searches for a start, unless the problem has one, and runs it to the end. `lead` is as for search_for_start.
Solution solve(const Problem& problem, Effort effort = Effort::full, const Model* lead = nullptr);

MixtureFit report(const Problem& problem, const Solution& solution);

}  // namespace bellmix
