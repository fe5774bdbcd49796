#pragma once

#include <vector>

#include "search/embedding.hpp"
#include "support/random.hpp"

namespace bellmix {

// The rows' coordinates along about the `count` directions of most variance, column after column.
std::vector<double> principal_coordinates(const Embedding& points, size_t count, Stream stream);

}  // namespace bellmix
