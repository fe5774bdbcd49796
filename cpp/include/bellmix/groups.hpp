#pragma once

/// Many fits in one call.

#include <optional>
#include <string>
#include <vector>

#include "bellmix/fit.hpp"

namespace bellmix {

struct GroupFit {
  std::optional<MixtureFit> fit;
  std::string error;  ///< Why there is none. Its row numbers count within the group.
};

/// The fit that each group would get alone, with the groups spread over the threads. `groups` has a whole number for
/// each row, from 0 and under the number of rows, and the result has an entry for each up to the highest. `progress` is
/// not called. It throws std::invalid_argument only for what no group's rows are to blame for.
std::vector<GroupFit> fit_mixtures(const DataArgument& x, const DataArgument& groups, std::size_t n_components,
                                   const FitOptions& options = {});

}  // namespace bellmix
