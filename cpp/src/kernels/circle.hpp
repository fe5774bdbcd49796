#pragma once

// Elementwise functions of angles.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

// kappa (cos t - 1) is taken as -2 kappa sin^2(t / 2), which keeps its digits near the mode.
void von_mises_log_density(const double* x, size_t n, double loc, double period, double kappa, double log_peak,
                           double* out) {
  map(x, n, out, [&](Vec v) BELLMIX_LAMBDA {
    const Vec offset = v - loc;
    const Vec half_chord = sincos_turn(offset, 2 * period, subtraction_error(v, Vec(loc), offset)).sin;
    return xsimd::fnma(half_chord * kappa, half_chord + half_chord, Vec(log_peak));
  });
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
