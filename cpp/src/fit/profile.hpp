#pragma once

// The scales of the columns. Every one follows a change of origin or unit, and no outlier moves it.

#include <vector>

#include "fit/dataset.hpp"

namespace bellmix {

ColumnProfile profile_line(const Dataset& data, size_t column);
ColumnProfile profile_binary(const Dataset& data, size_t column);
ColumnProfile profile_angle(const Dataset& data, size_t column, const Circle& circle);
// The centres form the mean direction, and the other scales are angles in radians.
std::vector<ColumnProfile> profile_sphere(const Dataset& data);

}  // namespace bellmix
