#pragma once

#include "bellmix/options.hpp"
#include "search/problem.hpp"

namespace bellmix {

// The problem that checked options pose on these data. What it refuses is the caller's fault.
Problem problem_for(const Dataset& data, size_t components, const FitOptions& options);

// A group of these columns under the options' family and form, without profiles.
Group plain_group(const FitOptions& options, Columns columns, bool multivariate);

}  // namespace bellmix
