#pragma once

#include <optional>

#include "bellmix/options.hpp"
#include "search/search.hpp"

namespace bellmix {

struct ProjectedStart {
  Model model;
  bool is_conclusive;  // the search left no doubt of its clusters
};

// The locations of K components span only K - 1 directions. So wide rows are searched along their few directions of
// most variance, and the clusters found there are the start. There is none if that would save little.
std::optional<ProjectedStart> projected_start(const Problem& problem, Effort effort);

}  // namespace bellmix
