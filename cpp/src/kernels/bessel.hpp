#pragma once

// The ratio A(x) = I(v, x) / I(v - 1, x) and its inverse, without forming either Bessel function.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

// Independent vectors evaluated together, since the recurrence is one long dependent chain.
constexpr size_t kBesselVectors = 3;

// Perron's continued fraction: A = x / (2v + x - T), T = a1 / (b1 - a2 / (b2 - ...)), with a_k = (2v + 2k - 1) x and
// b_k = 2v + k + 2x. It converges for every x, slowest near x = 15, and the term counts below reach rounding there.
// It runs backwards on denominators scaled by b1, which needs no division and cannot overflow.
template <size_t N>
BELLMIX_INLINE void perron(const Vec* x, const Vec* order, Vec* ratio, Vec* complement) {
  Vec least = order[0];
  unroll<N>([&](auto v) BELLMIX_LAMBDA { least = xsimd::min(least, order[v]); });
  const int terms = xsimd::any(least < 5.0) ? 54 : (xsimd::any(least < 10.0) ? 38 : 32);
  Vec unit[N], step[N], first[N], near[N], far[N], bounded[N];
  unroll<N>([&](auto v) BELLMIX_LAMBDA {
    bounded[v] = at_most(x[v], 0x1p1020);
    unit[v] = 1.0 / (2.0 * bounded[v] + (2.0 * order[v] + 1.0));
    step[v] = -bounded[v] * unit[v] * unit[v];
    first[v] = (2.0 * order[v] + 1.0) * step[v];
    near[v] = Vec(1.0);
    far[v] = Vec(0.0);
  });
  for (int k = terms; k >= 1; --k) {
    const Vec below(k - 1.0);
    const Vec twice(2.0 * k);
    unroll<N>([&](auto v) BELLMIX_LAMBDA {
      const Vec next =
          xsimd::fma(xsimd::fma(below, unit[v], Vec(1.0)), near[v], xsimd::fma(twice, step[v], first[v]) * far[v]);
      far[v] = near[v];
      near[v] = next;
    });
  }
  unroll<N>([&](auto v) BELLMIX_LAMBDA {
    const Vec rest = 2.0 * order[v] - (2.0 * order[v] + 1.0) * (bounded[v] * unit[v]) * (far[v] / near[v]);
    ratio[v] = bounded[v] / (bounded[v] + rest);
    complement[v] = rest / (x[v] + rest);
  });
}

// Calls body(number of vectors, first index) over n values, with one vector alone for the last few.
template <class Body>
BELLMIX_INLINE void in_bessel_groups(size_t n, Body&& body) {
  size_t i = 0;
  for (; i + kBesselVectors * kLanes <= n; i += kBesselVectors * kLanes) {
    body(std::integral_constant<size_t, kBesselVectors>{}, i);
  }
  for (; i < n; i += kLanes) body(std::integral_constant<size_t, 1>{}, i);
}

void bessel_ratio(const double* x, size_t n, Each orders, double* ratio, double* complement) {
  in_bessel_groups(n, [&](auto vectors, size_t i) BELLMIX_LAMBDA {
    Vec order[vectors], in[vectors], size[vectors], a[vectors], rest[vectors];
    unroll<vectors>([&](auto v) BELLMIX_LAMBDA {
      in[v] = load_some(x + i + v * kLanes, n - i);
      size[v] = xsimd::abs(in[v]);
      order[v] = load_each(orders, i + v * kLanes, n);
    });
    perron<vectors>(size, order, a, rest);
    unroll<vectors>([&](auto v) BELLMIX_LAMBDA {
      store_some(ratio + i + v * kLanes, n - i, xsimd::copysign(a[v], in[v]));
      if (complement != nullptr) store_some(complement + i + v * kLanes, n - i, rest[v]);
    });
  });
}

// Newton's method on 1 / (1 - A), which is nearly linear in x, from the start r (2v - r^2) / (1 - r^2).
template <size_t N>
BELLMIX_INLINE void invert_ratio(const Vec* r, const Vec* gap, const Vec* order, Vec* x) {
  constexpr int kMaxSteps = 12;
  Mask moving[N];
  unroll<N>([&](auto v) BELLMIX_LAMBDA {
    const Mask valid = (r[v] >= 0.0) & (gap[v] >= 0.0);
    x[v] = xsimd::select(valid, r[v] * (2.0 * order[v] - r[v] * r[v]) / (gap[v] * (1.0 + r[v])), Vec(kNaN));
    // Outside these bounds the start is already exact.
    moving[v] = (r[v] > 1e-20) & (gap[v] > 1e-20);
  });
  for (int count = 0; count < kMaxSteps; ++count) {
    Vec a[N], rest[N];
    perron<N>(x, order, a, rest);
    bool any = false;
    unroll<N>([&](auto v) BELLMIX_LAMBDA {
      // A' = 1 - A^2 - (2v - 1) A / x cancels for large x or v, where x A' tends to A (1 - A^2) / (1 + A^2).
      const Vec slope_times_x =
          xsimd::select((rest[v] < 1e-8) | (order[v] > 1e5), a[v] * rest[v] * (1.0 + a[v]) / (1.0 + a[v] * a[v]),
                        xsimd::fms(x[v] * rest[v], 1.0 + a[v], (2.0 * order[v] - 1.0) * a[v]));
      const Vec miss = xsimd::select(r[v] < 0.5, r[v] - a[v], rest[v] - gap[v]);
      const Vec relative = keep(moving[v], miss * rest[v] / (gap[v] * slope_times_x));
      x[v] = xsimd::select(moving[v], xsimd::fma(x[v], relative, x[v]), x[v]);
      moving[v] = xsimd::abs(relative) > 1e-8;
      any = any || xsimd::any(moving[v]);
    });
    if (!any) return;
  }
}

void bessel_ratio_inverse(const double* ratio, const double* complement, size_t n, Each orders, double* x) {
  in_bessel_groups(n, [&](auto vectors, size_t i) BELLMIX_LAMBDA {
    Vec order[vectors], r[vectors], gap[vectors], found[vectors];
    unroll<vectors>([&](auto v) BELLMIX_LAMBDA {
      r[v] = load_some(ratio + i + v * kLanes, n - i);
      order[v] = load_each(orders, i + v * kLanes, n);
      gap[v] = complement != nullptr ? load_some(complement + i + v * kLanes, n - i) : 1.0 - r[v];
    });
    invert_ratio<vectors>(r, gap, order, found);
    unroll<vectors>([&](auto v) BELLMIX_LAMBDA { store_some(x + i + v * kLanes, n - i, found[v]); });
  });
}

}  // namespace
}  // namespace bellmix
