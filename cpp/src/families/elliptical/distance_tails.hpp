#pragma once

#include "contracts/law.hpp"

namespace bellmix {

// The mass beyond each squared distance, in its own whole number of dimensions: a tail of F or, for infinite df, of
// chi-square. `unit` is the t law of that df at location 0 and scale 1.
void distance_tails(const Law& unit, const double* distances, const double* dimensions, size_t n, double* out);

}  // namespace bellmix
