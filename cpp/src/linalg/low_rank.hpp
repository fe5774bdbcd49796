#pragma once

// The q x q part of Woodbury's identity. The capacity is I + L' inverse(noise) L, packed.

#include <cstddef>

namespace bellmix {

// Writes its Cholesky factor and the inverse of that. Returns half its log determinant.
double factorise_capacity(const double* capacity, std::size_t rank, double* root, double* unroot);
// Replaces v by inverse(capacity) v, and returns v' inverse(capacity) v.
double solve_capacity(const double* unroot, std::size_t rank, double* v);

// out = T rows, or T' rows, for a packed lower triangle T and `rank` rows of this length.
void triangle_times_rows(const double* packed, std::size_t rank, const double* rows, std::size_t length, double* out);
void transposed_triangle_times_rows(const double* packed, std::size_t rank, const double* rows, std::size_t length,
                                    double* out);

}  // namespace bellmix
