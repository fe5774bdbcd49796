#pragma once

// The vector type of the instruction set being compiled, and loops over it. Everything has internal linkage.

#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "kernels/kernels.hpp"

#define BELLMIX_INLINE inline __attribute__((always_inline))
#define BELLMIX_LAMBDA __attribute__((always_inline))

namespace bellmix {
namespace {

using Vec = xsimd::batch<double>;
using Mask = Vec::batch_bool_type;
using Bits = xsimd::batch<std::uint64_t>;

constexpr size_t kLanes = Vec::size;
// AVX-512 and NEON have 32 vector registers, the others 16.
constexpr bool kManyRegisters = XSIMD_WITH_AVX512F || XSIMD_WITH_NEON64;
// Vectors of rows that a kernel works on together, to hide latency.
constexpr size_t kStripVectors = kManyRegisters ? 4 : 2;
constexpr size_t kStripRows = kStripVectors * kLanes;
static_assert(kRowMultiple % kStripRows == 0);

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kHuge = std::numeric_limits<double>::max();

BELLMIX_INLINE Vec load(const double* p) { return Vec::load_unaligned(p); }
BELLMIX_INLINE void store(double* p, Vec v) { v.store_unaligned(p); }
BELLMIX_INLINE Bits bits_of(Vec v) { return xsimd::bitwise_cast<std::uint64_t>(v); }
BELLMIX_INLINE Vec from_bits(Bits b) { return xsimd::bitwise_cast<double>(b); }
BELLMIX_INLINE Vec keep(Mask mask, Vec v) { return xsimd::select(mask, v, Vec(0.0)); }
// Both pass a NaN in v through.
BELLMIX_INLINE Vec at_most(Vec v, double bound) { return xsimd::min(v, Vec(bound)); }
BELLMIX_INLINE Vec at_least(Vec v, double bound) { return xsimd::max(v, Vec(bound)); }
// Both ignore a NaN in v, which NEON's min and max would not. On x86, each is still one instruction.
BELLMIX_INLINE Vec lowered(Vec low, Vec v) { return v.data < low.data ? v.data : low.data; }
BELLMIX_INLINE Vec raised(Vec high, Vec v) { return v.data > high.data ? v.data : high.data; }

// x - loc, or zero for a missing cell if there may be any.
template <bool WithGaps>
BELLMIX_INLINE Vec offset_from(Vec x, double loc) {
  return WithGaps ? keep(!xsimd::isnan(x), x - loc) : x - loc;
}

constexpr size_t triangle(size_t i) { return i * (i + 1) / 2; }

// Calls body(0) to body(N - 1) with compile-time indices, so that small arrays stay in registers.
template <size_t N, class Body>
BELLMIX_INLINE void unroll(Body&& body) {
  [&]<size_t... I>(std::index_sequence<I...>)
      BELLMIX_LAMBDA { (body(std::integral_constant<size_t, I>{}), ...); }(std::make_index_sequence<N>{});
}

// Calls body with n as a compile-time constant if n is in [1, Max].
template <size_t Max, class Body>
BELLMIX_INLINE void with_constant(size_t n, Body&& body) {
  unroll<Max>([&](auto i) BELLMIX_LAMBDA {
    if (n == i + 1) body(std::integral_constant<size_t, i + 1>{});
  });
}

// totals[i] = the sum of the lanes of parts[i]. `totals` has room for N rounded up to whole vectors.
template <size_t N>
BELLMIX_INLINE void sum_lanes(const Vec* parts, double* totals) {
  unroll<(N + kLanes - 1) / kLanes>([&](auto group) BELLMIX_LAMBDA {
    Vec some[kLanes];
    unroll<kLanes>([&](auto i) BELLMIX_LAMBDA {
      constexpr size_t at = group * kLanes + i;
      some[i] = parts[at < N ? at : N - 1];
    });
    store(totals + group * kLanes, xsimd::haddp(some));
  });
}

template <size_t N>
BELLMIX_INLINE void add_lane_sums(const Vec* parts, double* sums) {
  double totals[N + kLanes];
  sum_lanes<N>(parts, totals);
  for (size_t i = 0; i < N; ++i) sums[i] += totals[i];
}

// The first `count` values at p. Spare lanes repeat the first, so that they take no branch of their own.
BELLMIX_INLINE Vec load_some(const double* p, size_t count) {
  if (count >= kLanes) return load(p);
  if (count == 1) return Vec(p[0]);
  double lanes[kLanes];
  for (size_t i = 0; i < kLanes; ++i) lanes[i] = p[i < count ? i : 0];
  return load(lanes);
}

BELLMIX_INLINE Vec load_each(Each parameter, size_t first, size_t n) {
  return parameter.shared ? Vec(parameter.values[0]) : load_some(parameter.values + first, n - first);
}

BELLMIX_INLINE void store_some(double* p, size_t count, Vec v) {
  if (count >= kLanes) return store(p, v);
  double lanes[kLanes];
  store(lanes, v);
  for (size_t i = 0; i < count; ++i) p[i] = lanes[i];
}

template <class Function>
BELLMIX_INLINE void map(const double* x, size_t n, double* out, Function&& function) {
  for (size_t i = 0; i < n; i += kLanes) store_some(out + i, n - i, function(load_some(x + i, n - i)));
}

}  // namespace
}  // namespace bellmix
