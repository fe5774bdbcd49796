#pragma once

#include <cstdint>

#include "search/problem.hpp"

namespace bellmix {

enum class Effort : std::uint8_t {
  quick,  // enough to tell whether a count or form is in the running
  pilot,  // for a lead to a richer form
  full,
  thorough,  // on as many rows as fit in memory, for when an optimum of a sample collapses on all rows
};

struct Start {
  Model model;
  bool sound;  // on some sample
};

// The model from which the final run on all rows starts: the best sound optimum that varied starts, and repairs of
// them, reach on samples of the rows. `lead`, if given, is a fit with as many components, or with one fewer.
Start search_for_start(const Problem& problem, Effort effort, const Model* lead);

}  // namespace bellmix
