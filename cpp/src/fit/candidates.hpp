#pragma once

// What a selection compares.

#include <vector>

#include "bellmix/select.hpp"
#include "em/dataset.hpp"

namespace bellmix {

// The options of each family, form and rank. It refuses what can be refused without reading a row.
std::vector<FitOptions> variants_of(const Source& source, const Candidates& candidates, const FitOptions& options);

// Rising. If the library chooses them, these are only the first.
std::vector<size_t> counts_of(const Dataset& data, const Candidates& candidates, const FitOptions& options);
// The most that the library will choose.
size_t most_components(const Dataset& data, const FitOptions& variant);

}  // namespace bellmix
