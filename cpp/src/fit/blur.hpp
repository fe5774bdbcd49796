#pragma once

// The blur of ties costs something for each row, and most where narrow components overlap. On many rows that can
// outweigh real structure, though no component is near the ties.

#include "em/model.hpp"

namespace bellmix {

// Whether every component with enough rows is far wider than the blur.
bool is_clear_of_ties(const Model& model, const Statistics& statistics);

// Whether that holds, and the blur may still have moved the optimum of the score.
bool blur_may_mislead(const Model& scored, const Statistics& statistics);

}  // namespace bellmix
