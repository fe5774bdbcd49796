#pragma once

#include <vector>

#include "bellmix/fit.hpp"
#include "em/ascent.hpp"
#include "search/problem.hpp"

namespace bellmix {

// The final run on all rows.
struct Solution {
  Model model;
  Statistics statistics;
  double initial_log_likelihood;
  std::vector<double> history;
  StopReason stop_reason;
  std::vector<size_t> collapsed;
  bool has_sums = true;  // in the statistics
};

Solution final_run(const Problem& problem, const FitOptions& options, Model start,
                   const std::function<void(const Ascent&)>& before_step = nullptr, double slack = 0);

}  // namespace bellmix
