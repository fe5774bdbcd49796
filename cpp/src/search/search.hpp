#pragma once

#include <cstdint>

#include "search/problem.hpp"
#include "search/trial.hpp"

namespace bellmix {

enum class Effort : std::uint8_t {
  follow,  // only the guesses are run
  quick,   // enough to tell whether a count or form is in the running
  check,   // the guesses are from a search in fewer columns, which left some doubt
  pilot,   // for a lead to the search of the likelihood
  full,
};

// Models on the problem's groups, under any objective.
struct Hints {
  const Model* lead = nullptr;      // a fit with as many components, or with one fewer
  std::vector<Model> guesses = {};  // more starts
  bool is_compared = false;         // with fits of other counts
};

// The best sound optimum of the problem's objective that varied starts, and repairs of them, reach on samples of the
// rows.
Optimum search_for_start(const Problem& problem, Effort effort, const Hints& hints);

// Enough rows for every component to show its shape, or all rows if that is not many more.
size_t first_sample_size(const Problem& problem);

// How a model stands on all rows.
Optimum look_at(const Problem& problem, Model model);

// Runs one start on all rows, to the precision of the search.
Optimum climb(const Problem& problem, Model start);

}  // namespace bellmix
