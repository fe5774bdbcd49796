#pragma once

// Elementwise functions of angles.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

// kappa (cos t - 1) is taken as -2 kappa sin^2(t / 2), which keeps its digits near the mode.
void von_mises_log_density(const double* x, size_t n, Each locs, double period, Each kappas, Each log_peaks,
                           double* out) {
  const auto at = [period](Vec v, Vec loc, Vec kappa, Vec log_peak) BELLMIX_LAMBDA {
    const Vec offset = v - loc;
    const Vec half_chord = sincos_turn(offset, 2 * period, subtraction_error(v, loc, offset)).sin;
    return xsimd::fnma(half_chord * kappa, half_chord + half_chord, log_peak);
  };
  if (locs.shared && kappas.shared) {
    const Vec shared[] = {Vec(locs.values[0]), Vec(kappas.values[0]), Vec(log_peaks.values[0])};
    return map(x, n, out, [&](Vec v) BELLMIX_LAMBDA { return at(v, shared[0], shared[1], shared[2]); });
  }
  for (size_t i = 0; i < n; i += kLanes) {
    store_some(out + i, n - i,
               at(load_some(x + i, n - i), load_each(locs, i, n), load_each(kappas, i, n), load_each(log_peaks, i, n)));
  }
}

void angles_of(const double* y, const double* x, size_t n, double* out) {
  for (size_t i = 0; i < n; i += kLanes) {
    store_some(out + i, n - i, xsimd::atan2(load_some(y + i, n - i), load_some(x + i, n - i)));
  }
}

void turn_offsets(const double* x, size_t n, Each origins, double period, double factor, double* out) {
  for (size_t i = 0; i < n; i += kLanes) {
    const Vec v = load_some(x + i, n - i);
    const Vec origin = load_each(origins, i, n);
    const Vec offset = v - origin;
    const Vec turns = xsimd::fma(offset, Vec(1 / period), Vec(kRounder)) - kRounder;
    const Vec rest = xsimd::fnma(turns, Vec(period), offset) + subtraction_error(v, origin, offset);
    store_some(out + i, n - i, at_least(at_most(rest, 0.51 * period), -0.51 * period) * factor);
  }
}

// The log-density is rest + log1p(ripple).
struct Unwrapped {
  Vec rest;
  Vec ripple;
  Vec shift;
  Vec excess;
};

// The sum over windings, relative to the nearest. Up to scale 1.5, two on each side reach rounding.
// `both_ways` is exp(-4 pi^2 / scale^2), the product of the shares one winding back and one forward.
BELLMIX_INLINE Unwrapped sum_windings(Vec offset, double scale, double both_ways, double log_peak) {
  const Vec t = xsimd::abs(offset);
  const double precision = scale > 1e-150 ? 1 / (scale * scale) : 1e300;
  const Vec exponent = (2 * kPi * precision) * (t - kPi);
  const Vec back = keep(exponent > -700.0, exp_normal(at_most(exponent, 700)));
  Vec others(0.0);
  Vec first = t;
  Vec second = t * t;
  const auto add = [&](double winding, Vec share) BELLMIX_LAMBDA {
    const Vec unwrapped = t + 2 * kPi * winding;
    others += share;
    first = xsimd::fma(share, unwrapped, first);
    second = xsimd::fma(share * unwrapped, unwrapped, second);
  };
  add(-1, back);
  // The exponents are quadratic in the winding, so the other shares follow from the first.
  if (scale > 0.6) {
    const Vec forward = both_ways / back;
    add(1, forward);
    add(-2, back * back * both_ways);
    add(2, forward * forward * both_ways);
  }
  const Vec z = t * (1 / scale);
  const Vec inverse = 1.0 / (1.0 + others);
  return {log_peak - 0.5 * z * z, others, first * inverse ^ xsimd::bitofsign(offset), second * inverse - scale * scale};
}

// The Fourier series 1 + 2 sum of exp(-p^2 scale^2 / 2) cos(p t). From scale 1.5, five terms reach rounding.
BELLMIX_INLINE Unwrapped sum_harmonics(Vec offset, double variance, const double* amplitudes) {
  const SinCos base = sincos_turn(offset, 2 * kPi);
  SinCos harmonic = base;
  Vec ripple(0.0);
  Vec falling(0.0);  // minus the derivative
  Vec bending(0.0);
  for (int p = 1; p <= 5; ++p) {
    const double amplitude = amplitudes[p - 1];
    ripple = xsimd::fma(harmonic.cos, Vec(amplitude), ripple);
    falling = xsimd::fma(harmonic.sin, Vec(amplitude * p), falling);
    bending = xsimd::fnma(harmonic.cos, Vec(amplitude * p * p), bending);
    harmonic = {harmonic.sin * base.cos + harmonic.cos * base.sin, harmonic.cos * base.cos - harmonic.sin * base.sin};
  }
  const Vec weight = variance / (1.0 + ripple);
  return {Vec(-1.8378770664093456), ripple, falling * weight, bending * weight * variance};
}

void wrapped_normal(const double* offset, size_t n, double scale, double* log_density, double* shift, double* excess) {
  const double both_ways = scale > 0.6 ? __builtin_exp(-4 * kPi * kPi / (scale * scale)) : 0;
  const double log_peak = -__builtin_log(scale) - 0.9189385332046728;
  double amplitudes[5] = {};
  for (int p = 1; scale > 1.5 && p <= 5; ++p) amplitudes[p - 1] = 2 * __builtin_exp(-0.5 * p * p * scale * scale);
  // The logs get a loop of their own, since the processor overlaps short loops far better.
  const auto run = [&](auto&& unwrap, auto&& log1p) BELLMIX_LAMBDA {
    for (size_t first = 0; first < n; first += kBlockRows) {
      const size_t end = first + kBlockRows < n ? first + kBlockRows : n;
      double ripples[kBlockRows];
      for (size_t i = first; i < end; i += kLanes) {
        const Unwrapped found = unwrap(load_some(offset + i, n - i));
        store(ripples + (i - first), found.ripple);
        store_some(log_density + i, n - i, found.rest);
        if (shift == nullptr) continue;
        store_some(shift + i, n - i, found.shift);
        store_some(excess + i, n - i, found.excess);
      }
      for (size_t i = first; i < end; i += kLanes)
        store_some(log_density + i, n - i, load_some(log_density + i, n - i) + log1p(load(ripples + (i - first))));
    }
  };
  if (scale > 1.5) {
    return run([&](Vec t) BELLMIX_LAMBDA { return sum_harmonics(t, scale * scale, amplitudes); },
               [](Vec y) BELLMIX_LAMBDA { return xsimd::log1p(y); });
  }
  run([&](Vec t) BELLMIX_LAMBDA { return sum_windings(t, scale, both_ways, log_peak); },
      [](Vec y) BELLMIX_LAMBDA { return log1p_positive(y); });
}

// In whitened terms, let the mean lie D along the direction's ray and X across it. The density is proportional to
// phi(X) G(D), with G = phi(D) + D Phi(D). G cancels for D < -3, where Laplace's continued fraction takes over.
void projected_normal(const PlaneGaussian& law, const double* cos, const double* sin, size_t n, double* log_density,
                      double* radius, double* radius_variance) {
  constexpr double kLogRootTwoPi = 0.9189385332046728;
  const double* w = law.whitener;
  const double determinant = w[0] * w[2];
  const double mean[2] = {w[0] * law.loc[0], w[1] * law.loc[0] + w[2] * law.loc[1]};
  for (size_t i = 0; i < n; i += kLanes) {
    const Vec c = load_some(cos + i, n - i);
    const Vec s = load_some(sin + i, n - i);
    const Vec ray[2] = {w[0] * c, w[1] * c + w[2] * s};
    const Vec stretch = 1.0 / xsimd::sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
    const Vec along = (ray[0] * mean[0] + ray[1] * mean[1]) * stretch;
    const Vec across = (c * law.loc[1] - s * law.loc[0]) * (determinant * stretch);
    const Vec near = at_least(along, -3);
    const Vec below = 0.5 * xsimd::erfc(near * -0.7071067811865476);
    Vec g = xsimd::fma(near, below, exp_normal(at_least(-0.5 * near * near - kLogRootTwoPi, -700)));
    Vec mean_radius = near + below / g;
    Vec variance = 2.0 - mean_radius * below / g;
    Vec exponent = -0.5 * across * across - kLogRootTwoPi;
    if (const Mask far = along < -3.0; xsimd::any(far)) {
      const Vec t = at_least(-along, 3);
      Vec fraction(0.0);
      for (int j = 60; j >= 2; --j) fraction = static_cast<double>(j) / (t + fraction);
      g = xsimd::select(far, 1.0 / xsimd::fma(t, t + fraction, Vec(1.0)), g);
      exponent -= keep(far, 0.5 * t * t + kLogRootTwoPi);
      mean_radius = xsimd::select(far, fraction, mean_radius);
      variance = xsimd::select(far, at_least(2.0 - fraction * (t + fraction), 0), variance);
    }
    store_some(log_density + i, n - i, exponent + log_any(g * (determinant * stretch) * stretch));
    if (radius == nullptr) continue;
    store_some(radius + i, n - i, mean_radius * stretch);
    store_some(radius_variance + i, n - i, variance * stretch * stretch);
  }
}

BELLMIX_INLINE Vec wrap_into(Vec x, double low, double period) {
  const double high = low + period;
  const Mask inside = (x >= low) & (x < high);
  if (xsimd::all(inside)) return x;
  Vec wrapped = xsimd::fnma(xsimd::floor((x - low) / period), Vec(period), x);
  wrapped = xsimd::select(wrapped < low, wrapped + period, wrapped);
  // Rounding can land on the far end, which is the same direction as `low`.
  return xsimd::select(inside, x, xsimd::select((wrapped >= high) | (wrapped < low), Vec(low), wrapped));
}

void wrap(const double* x, size_t n, double low, double period, double* out) {
  map(x, n, out, [&](Vec v) BELLMIX_LAMBDA { return wrap_into(v, low, period); });
}

}  // namespace
}  // namespace bellmix
