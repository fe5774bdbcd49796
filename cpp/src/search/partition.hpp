#pragma once

#include <cstdint>
#include <vector>

#include "search/embedding.hpp"
#include "support/random.hpp"

namespace bellmix {

// Labels the rows from 0 to count - 1.
std::vector<int> partition(const Embedding& points, size_t count, Seeding seeding, Stream& stream);

}  // namespace bellmix
