#pragma once

#include "data/profile.hpp"
#include "data/sample.hpp"

namespace bellmix {

// Marks the columns that follow from earlier ones, and raises their floors. There is a profile for each.
void find_collinear_columns(const Sample& sample, const Columns& columns, std::vector<ColumnProfile>& profiles);

}  // namespace bellmix
