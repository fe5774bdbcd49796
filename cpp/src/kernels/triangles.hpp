#pragma once

// The pieces of linalg/triangles.hpp that one thread works on.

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

// out[c] += the sum over j in `terms` of coefficient(j) * row(j)[c], for c in `columns`.
template <class Coefficient, class Row>
BELLMIX_INLINE void add_combination(Range terms, Range columns, Coefficient&& coefficient, Row&& row, double* out) {
  size_t c = columns.first;
  const auto in_registers = [&](auto vectors) BELLMIX_LAMBDA {
    for (; c + vectors * kLanes <= columns.end; c += vectors * kLanes) {
      Vec sum[vectors];
      unroll<vectors>([&](auto v) BELLMIX_LAMBDA { sum[v] = load(out + c + v * kLanes); });
      for (size_t j = terms.first; j < terms.end; ++j) {
        unroll<vectors>([&](auto v) BELLMIX_LAMBDA {
          sum[v] = xsimd::fma(load(row(j) + c + v * kLanes), Vec(coefficient(j)), sum[v]);
        });
      }
      unroll<vectors>([&](auto v) BELLMIX_LAMBDA { store(out + c + v * kLanes, sum[v]); });
    }
  };
  in_registers(std::integral_constant<size_t, 8>{});
  in_registers(std::integral_constant<size_t, 4>{});
  in_registers(std::integral_constant<size_t, 1>{});
  for (size_t j = terms.first; j < terms.end && c < columns.end; ++j) {
    for (size_t i = c; i < columns.end; ++i) out[i] += coefficient(j) * row(j)[i];
  }
}

bool cholesky_part(const CholeskyTask& task, Range columns, Range rows) {
  for (size_t j = columns.first; j < columns.end; ++j) {
    double* pivot_row = task.factor + triangle(j);
    const double variance = task.matrix[triangle(j) + j];
    if (j >= rows.first) {
      const double left = variance * (1 + task.inflation) - dot(pivot_row, pivot_row, j);
      if (variance > 0 && left < task.noise * variance) return false;
      pivot_row[j] = left > task.floor[j] * task.floor[j] ? __builtin_sqrt(left) : task.floor[j];
    }
    const double inverse = variance > 0 ? 1 / pivot_row[j] : 0;
    for (size_t i = j < rows.first ? rows.first : j + 1; i < rows.end; ++i) {
      double* row = task.factor + triangle(i);
      row[j] = (task.matrix[triangle(i) + j] - dot(row, pivot_row, j)) * inverse;
    }
  }
  return true;
}

void invert_columns(const double* factor, size_t width, Range columns, double* inverse) {
  for (size_t i = columns.first; i < width; ++i) {
    const double* from = factor + triangle(i);
    double* row = inverse + triangle(i);
    const double diagonal = 1 / from[i];
    const auto coefficient = [&](size_t j) BELLMIX_LAMBDA { return -from[j] * diagonal; };
    const auto earlier = [&](size_t j) BELLMIX_LAMBDA { return inverse + triangle(j); };
    for (size_t j = columns.first; j < i && j < columns.end; ++j) {
      row[j] = 0;
      add_multiple(coefficient(j), earlier(j) + columns.first, j + 1 - columns.first, row + columns.first);
    }
    if (i < columns.end) {
      row[i] = diagonal;
    } else {
      add_combination({columns.end, i}, columns, coefficient, earlier, row);
    }
  }
}

void whitened_excess(const double* whitener, const double* scatter, size_t width, double count, Range rows,
                     double* excess) {
  for (size_t i = rows.first; i < rows.end; ++i) {
    const double* own = whitener + triangle(i);
    double* out = excess + triangle(i);
    for (size_t j = 0; j <= i; ++j) out[j] = 0;
    add_combination(
        {0, i + 1}, {0, i + 1}, [&](size_t j) BELLMIX_LAMBDA { return own[j]; },
        [&](size_t j) BELLMIX_LAMBDA { return scatter + j * width; }, out);
    for (size_t j = i + 1; j-- > 0;) out[j] = dot(out, whitener + triangle(j), j + 1);
    out[i] -= count;
  }
}

void transposed_product(const double* a, const double* b, size_t width, Range rows, double* product) {
  for (size_t i = rows.first; i < rows.end; ++i) {
    double* out = product + triangle(i);
    for (size_t j = 0; j <= i; ++j) out[j] = 0;
    add_combination(
        {i, width}, {0, i + 1}, [&](size_t j) BELLMIX_LAMBDA { return a[triangle(j) + i]; },
        [&](size_t j) BELLMIX_LAMBDA { return b + triangle(j); }, out);
  }
}

}  // namespace
}  // namespace bellmix
