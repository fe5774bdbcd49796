#pragma once

#include <cstdint>

#include "search/problem.hpp"
#include "search/trial.hpp"

namespace bellmix {

enum class Effort : std::uint8_t {
  quick,  // enough to tell whether a count or form is in the running
  pilot,  // for a lead to the search of the likelihood
  full,
};

// The best sound optimum of the problem's objective that varied starts, and repairs of them, reach on samples of the
// rows. `lead`, if given, is a fit with as many components, or with one fewer. `guess` is one more start.
Optimum search_for_start(const Problem& problem, Effort effort, const Model* lead, const Model* guess = nullptr);

// Runs one start on all rows, to the precision of the search.
Optimum climb(const Problem& problem, Model start);

}  // namespace bellmix
