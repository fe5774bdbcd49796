#pragma once

#include "fit/dataset.hpp"

namespace bellmix {

// Marks the columns of the group that follow from earlier ones, and raises their floors.
void find_collinear_columns(const Dataset& data, Group& group);

}  // namespace bellmix
