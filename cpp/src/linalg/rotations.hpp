#pragma once

// Orthogonal matrices, and products of small dense ones. All are row-major.

#include <cstddef>

namespace bellmix {

// The eigenvalues of a packed symmetric matrix, falling, and its eigenvectors as the rows of `axes`. Each points to the
// side of the row that it replaces, so that a small change of the matrix is a small change of the axes.
void principal_axes(const double* packed, std::size_t width, double* variances, double* axes);

// Replaces a matrix by the nearest orthogonal one. One that is so to rounding keeps its bits. False if it is too far.
bool orthogonalise(double* axes, std::size_t width);

// (a, b) becomes (cos a + sin b, cos b - sin a), for cos >= 0.
void turn_rows(double cos, double sin, std::size_t length, double* a, double* b);

// out[i * stride + j] is the inner product of a's row i and b's row j.
void multiply_rows(const double* a, std::size_t a_rows, const double* b, std::size_t b_rows, std::size_t length,
                   double* out, std::size_t stride);
// The same of a matrix with itself, packed.
void gram_of_rows(const double* a, std::size_t rows, std::size_t length, double* packed);
// out = a b, where a is rows x terms and b is terms x length.
void combine_rows(const double* a, std::size_t rows, std::size_t terms, const double* b, std::size_t length,
                  double* out);

}  // namespace bellmix
