#pragma once

// The small factorisations of the M-step, on triangles packed by rows. No library's Cholesky takes a floor on its
// pivots, and here they run on the widest vectors without allocating.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

BELLMIX_INLINE double dot(const double* a, const double* b, size_t n) {
  size_t i = 0;
  double sum = 0;
  if (n >= kLanes) {
    Vec lanes(0.0);
    if (n >= 4 * kLanes) {
      Vec parts[4] = {lanes, lanes, lanes, lanes};
      for (; i + 4 * kLanes <= n; i += 4 * kLanes) {
        unroll<4>([&](auto v) BELLMIX_LAMBDA {
          parts[v] = xsimd::fma(load(a + i + v * kLanes), load(b + i + v * kLanes), parts[v]);
        });
      }
      lanes = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
    for (; i + kLanes <= n; i += kLanes) lanes = xsimd::fma(load(a + i), load(b + i), lanes);
    sum = xsimd::reduce_add(lanes);
  }
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

BELLMIX_INLINE void add_multiple(double factor, const double* x, size_t n, double* y) {
  size_t i = 0;
  for (; i + kLanes <= n; i += kLanes) store(y + i, xsimd::fma(load(x + i), Vec(factor), load(y + i)));
  for (; i < n; ++i) y[i] += factor * x[i];
}

// Factorises matrix + inflation * diag(matrix). False if a pivot comes out as rounding noise.
bool try_cholesky(const double* matrix, size_t width, const double* floor, double inflation, double noise,
                  double* factor) {
  for (size_t j = 0; j < width; ++j) {
    double* pivot_row = factor + triangle(j);
    const double variance = matrix[triangle(j) + j];
    const double left = variance * (1 + inflation) - dot(pivot_row, pivot_row, j);
    if (variance > 0 && left < noise * variance) return false;
    const double pivot = left > floor[j] * floor[j] ? __builtin_sqrt(left) : floor[j];
    pivot_row[j] = pivot;
    const double inverse = variance > 0 ? 1 / pivot : 0;
    for (size_t i = j + 1; i < width; ++i) {
      double* row = factor + triangle(i);
      row[j] = (matrix[triangle(i) + j] - dot(row, pivot_row, j)) * inverse;
    }
  }
  return true;
}

// Past a noisy pivot the elimination can grow without bound, so it starts again with the diagonal inflated.
void cholesky(const double* matrix, size_t width, const double* floor, double relative_floor, double* factor) {
  double inflation = 0;
  while (!try_cholesky(matrix, width, floor, inflation, relative_floor / 2, factor) && inflation < 1e100) {
    inflation = inflation == 0 ? relative_floor : 16 * inflation;
  }
}

void invert_triangle(const double* factor, size_t width, double* inverse) {
  for (size_t i = 0; i < width; ++i) {
    const double* from = factor + triangle(i);
    double* row = inverse + triangle(i);
    const double diagonal = 1 / from[i];
    for (size_t j = 0; j < i; ++j) {
      row[j] = 0;
      add_multiple(-from[j] * diagonal, inverse + triangle(j), j + 1, row);
    }
    row[i] = diagonal;
  }
}

void factor_gradient(const double* whitener, const double* scatter, double count, size_t width, double* gradient,
                     double* scratch) {
  double* square = scratch;
  double* product = scratch + width * width;
  double* excess = product + width;
  for (size_t i = 0; i < width; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      square[i * width + j] = square[j * width + i] = scatter[triangle(i) + j];
      gradient[triangle(i) + j] = 0;
    }
  }
  for (size_t i = 0; i < width; ++i) {
    const double* row = whitener + triangle(i);
    for (size_t j = 0; j <= i; ++j) product[j] = dot(row, square + j * width, i + 1);
    for (size_t j = 0; j <= i; ++j) excess[j] = dot(product, whitener + triangle(j), j + 1);
    excess[i] -= count;
    for (size_t j = 0; j <= i; ++j) add_multiple(row[j], excess, j + 1, gradient + triangle(j));
  }
}

}  // namespace
}  // namespace bellmix
