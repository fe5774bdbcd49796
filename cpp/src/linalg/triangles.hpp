#pragma once

// The factorisations of the M-step, on lower triangles packed by rows. No library's Cholesky takes a floor on its
// pivots, and these run on the widest vectors, and on several threads for wide matrices.

#include <cstddef>
#include <vector>

namespace bellmix {

// A column's variance given the earlier ones is rounding noise below about 1e-16 of its own.
constexpr double kRelativePivotFloor = 1e-13;

// Keeps each pivot at or above floor[i], and about sqrt(relative_floor * matrix[i][i]).
void floored_cholesky(const double* matrix, std::size_t width, const double* floor, double relative_floor,
                      double* factor);
// Of matrix + inflation * diag(matrix). False if a squared pivot is under `least_share` of its diagonal entry.
bool plain_cholesky(const double* matrix, std::size_t width, double inflation, double least_share, double* factor);
void invert_triangle(const double* factor, std::size_t width, double* inverse);

// The lower triangle of W' (W S W' - count I), for whitener W and scatter S.
void factor_gradient(const double* whitener, const double* scatter, double count, std::size_t width, double* gradient);

// The lower triangle of A' B.
void transposed_product(const double* a, const double* b, std::size_t width, double* product);

// L L' in full.
std::vector<double> outer_square(const double* factor, std::size_t width);

void unpack_symmetric(const double* packed, std::size_t width, double* full);

// How far the regression of column j on the earlier ones magnifies their variances. It is 1 for an independent column.
double magnification(const double* whitener, const double* variances, std::size_t j);
// Beyond this, a matrix loses digits that matter when it is written out.
constexpr double kIllConditioned = 1e5;

}  // namespace bellmix
