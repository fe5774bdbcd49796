#pragma once

#include "fit/final_run.hpp"

namespace bellmix {

// Runs the likelihood from an optimum of the score. Components that the data do not determine keep the prior.
Solution finish(const Problem& problem, const FitOptions& options, Model scored, Statistics statistics);

// To determine every component.
bool has_enough_rows(const Model& model, const Statistics& statistics);

// Whether a run of the plain likelihood ended where `finish` would leave it.
bool is_determined(const Solution& solution);

}  // namespace bellmix
