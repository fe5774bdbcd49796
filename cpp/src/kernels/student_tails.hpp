#pragma once

// The tails of t, and of the Gaussian as its limit. With f the density at t >= 0:
//
//   the mass from 0 to t = t f 2F1((df + 1) / 2, 1; 3 / 2; t^2 / (df + t^2)), a power series, and
//   the mass beyond t = f (1 + t^2 / df) / t 2F1(1 / 2, 1; df / 2 + 1; -df / t^2), by Gauss's continued fraction.
//
// All terms of both are positive. The fraction takes over at t^2 = min(df / 2, 6.25).

#include "kernels/student.hpp"

namespace bellmix {
namespace {

struct HalfLine {
  Mask far;
  Vec log_density;
  Vec centre;    // the mass from 0 to t, unless far
  Vec log_tail;  // of the mass beyond t, if far
  Vec tail;
};

BELLMIX_INLINE HalfLine half_line(const StudentShape& law, Vec t) {
  const double eta = law.eta;
  const bool gaussian = eta < kGaussianEta;
  const Vec squared = t * t;
  const Vec log_term = gaussian ? Vec(0.0) : log1p_scaled_square(t, eta);
  const Vec decay = gaussian ? 0.5 * t * t : log_term * (0.5 / eta);
  HalfLine half{!(squared <= law.handover), law.log_peak - decay - 0.5 * log_term, Vec(0.0), Vec(0.0), Vec(0.0)};
  if (!xsimd::all(half.far)) {
    const Vec z = keep(!half.far, squared * (1 + eta) / xsimd::fma(squared, Vec(eta), Vec(1.0)));
    Vec even(0.0);
    Vec odd(0.0);
    for (size_t n = law.series_terms; n > 0; n -= 2) {
      even = xsimd::fma(even, z * z, Vec(law.series[n - 2]));
      odd = xsimd::fma(odd, z * z, Vec(law.series[n - 1]));
    }
    half.centre = t * exp_normal(keep(!half.far, half.log_density)) * xsimd::fma(odd, z, even);
  }
  if (xsimd::any(half.far)) {
    const Vec inverse = keep(half.far, 1.0 / t);
    const Vec w = at_least(inverse, 1e-100) * at_least(inverse, 1e-100);
    Vec near(1.0);
    Vec far(1.0);
    for (size_t j = law.fraction_terms; j-- > 0;) {
      const Vec next = xsimd::fma(w * law.fraction[j], far, near);
      far = near;
      near = next;
    }
    const Vec factor = far / near * (gaussian ? inverse : xsimd::sqrt(w + eta));
    half.log_tail = log_any(factor) + law.log_peak - decay;
    half.tail = factor * exp_any(law.log_peak - decay);
  }
  half.tail = xsimd::select(half.far, half.tail, 0.5 - half.centre);
  return half;
}

void student_tail(const StudentShape& law, double sign, bool as_log, const double* x, size_t n, double* out) {
  map(x, n, out, [&](Vec v) BELLMIX_LAMBDA {
    const Vec z = (v - law.loc) / (sign * law.scale);
    const HalfLine half = half_line(law, xsimd::abs(z));
    if (!as_log) return xsimd::select(z < 0.0, 1.0 - half.tail, half.tail);
    return xsimd::select(z < 0.0, xsimd::log1p(-half.tail), xsimd::select(half.far, half.log_tail, log_any(half.tail)));
  });
}

}  // namespace
}  // namespace bellmix
