#pragma once

// Products of rows that lie anywhere, a few at a time, so that each load serves several multiply-adds.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

constexpr size_t kTileRows = 4;
constexpr size_t kTileOthers = kManyRegisters ? 4 : 3;

// out[i * Width + j] is the inner product of a(i) and b(j) over their first n entries.
template <size_t Height, size_t Width, class A, class B>
BELLMIX_INLINE void dot_tile(A&& a, B&& b, size_t n, double* out) {
  const double* left[Height];
  const double* right[Width];
  unroll<Height>([&](auto i) BELLMIX_LAMBDA { left[i] = a(i); });
  unroll<Width>([&](auto j) BELLMIX_LAMBDA { right[j] = b(j); });
  Vec sum[Height * Width];
  unroll<Height * Width>([&](auto i) BELLMIX_LAMBDA { sum[i] = Vec(0.0); });
  size_t at = 0;
  for (; at + kLanes <= n; at += kLanes) {
    Vec own[Height];
    unroll<Height>([&](auto i) BELLMIX_LAMBDA { own[i] = load(left[i] + at); });
    unroll<Width>([&](auto j) BELLMIX_LAMBDA {
      const Vec other = load(right[j] + at);
      unroll<Height>([&](auto i)
                         BELLMIX_LAMBDA { sum[i * Width + j] = xsimd::fma(own[i], other, sum[i * Width + j]); });
    });
  }
  sum_lanes<Height * Width>(sum, out);
  for (; at < n; ++at) {
    unroll<Height * Width>([&](auto i) BELLMIX_LAMBDA { out[i] += left[i / Width][at] * right[i % Width][at]; });
  }
}

// out(i)[c] += the sum over j in `terms` of coefficient(i, j) * row(j)[c], for i under Height and c in `columns`.
template <size_t Height, class Coefficient, class Row, class Out>
BELLMIX_INLINE void add_combinations(Range terms, Range columns, Coefficient&& coefficient, Row&& row, Out&& out) {
  size_t c = columns.first;
  const auto in_registers = [&](auto vectors) BELLMIX_LAMBDA {
    for (; c + vectors * kLanes <= columns.end; c += vectors * kLanes) {
      Vec sum[Height * vectors];
      const auto place = [&](size_t at) BELLMIX_LAMBDA { return out(at / vectors) + c + at % vectors * kLanes; };
      unroll<Height * vectors>([&](auto at) BELLMIX_LAMBDA { sum[at] = load(place(at)); });
      for (size_t j = terms.first; j < terms.end; ++j) {
        Vec cells[vectors];
        unroll<vectors>([&](auto v) BELLMIX_LAMBDA { cells[v] = load(row(j) + c + v * kLanes); });
        unroll<Height>([&](auto i) BELLMIX_LAMBDA {
          const Vec factor(coefficient(i, j));
          unroll<vectors>([&](auto v) BELLMIX_LAMBDA {
            sum[i * vectors + v] = xsimd::fma(cells[v], factor, sum[i * vectors + v]);
          });
        });
      }
      unroll<Height * vectors>([&](auto at) BELLMIX_LAMBDA { store(place(at), sum[at]); });
    }
  };
  in_registers(std::integral_constant<size_t, Height == 1 ? 4 : kTileOthers>{});
  if constexpr (Height > 1) in_registers(std::integral_constant<size_t, 2>{});
  in_registers(std::integral_constant<size_t, 1>{});
  for (size_t j = terms.first; j < terms.end && c < columns.end; ++j) {
    for (size_t i = 0; i < Height; ++i) {
      for (size_t at = c; at < columns.end; ++at) out(i)[at] += coefficient(i, j) * row(j)[at];
    }
  }
}

// Calls visit(height, first row) for whole tiles of the rows, and then for each that is left.
template <size_t Height, class Visit>
BELLMIX_INLINE void in_tiles(Range rows, Visit&& visit) {
  size_t i = rows.first;
  for (; i + Height <= rows.end; i += Height) visit(std::integral_constant<size_t, Height>{}, i);
  for (; i < rows.end; ++i) visit(std::integral_constant<size_t, 1>{}, i);
}

}  // namespace
}  // namespace bellmix
