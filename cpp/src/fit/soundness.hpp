#pragma once

#include <vector>

#include "em/source.hpp"

namespace bellmix {

// Rows that count as their number of copies, as questions of chance need.
struct Evidence {
  const Source& rows;
  double copies;
};

// Whether a component has shrunk onto tied values or lost all its rows. It is cheap enough for every iteration.
bool has_degenerated(const Model& model, const Statistics& statistics);

// Those components, and the ones that owe their likelihood to a few rows that lie close or flat by chance.
// It costs a pass, but only if a small component is thin.
std::vector<size_t> collapsed_components(const Model& model, const Statistics& statistics, const Evidence& evidence);

}  // namespace bellmix
