#pragma once

#include "search/problem.hpp"

namespace bellmix {

// The start for one component. With heavy tails, the likelihood can peak both at a wide law over all the rows and at a
// heavy-tailed one on most of them, so both are tried on a sample.
Model single_start(const Problem& problem);

}  // namespace bellmix
