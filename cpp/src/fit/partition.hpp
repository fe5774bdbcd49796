#pragma once

#include <cstdint>
#include <vector>

#include "fit/embedding.hpp"
#include "support/random.hpp"

namespace bellmix {

// The last four carve out one cell, and divide the other rows as random_rows does.
enum class Seeding : std::uint8_t {
  k_means,        // greedy k-means++, then Lloyd's iterations
  random_rows,    // the cells around rows drawn at random
  scattered,      // labels at random, which leaves EM to find the direction
  core,           // the rows nearest the middle, for a narrow component inside a wide one
  neighbourhood,  // the rows around one, for a small cluster among others
  outskirts,      // the rows around a remote one, for a rare cluster
  crowd,          // rows that lie unusually close together, for a spike
};

// Labels the rows from 0 to count - 1.
std::vector<int> partition(const Embedding& points, size_t count, Seeding seeding, Stream& stream);

}  // namespace bellmix
