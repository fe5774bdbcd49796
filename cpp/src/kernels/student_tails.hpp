#pragma once

// The tails and quantiles of t, and of the Gaussian as its limit. With f the density at t >= 0:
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

// Solves 2 tail = exp(-u) for a tail taken as (1 + t^2 / df)^(-df / 2) / (2 sqrt(1 + pi df y / 2)), where
// y = t^2 / (df + t^2).
BELLMIX_INLINE Vec heavy_quantile_guess(const StudentShape& law, Vec u) {
  const double eta = law.eta;
  const Vec reduced = u - 0.5 * log1p_positive(kPi * u / xsimd::fma(u, Vec(2 * eta), Vec(1.0)));
  const Vec e = xsimd::expm1(at_most(xsimd::max(reduced, 0.3 * u) * eta, 700));
  return xsimd::sqrt(e / eta) * xsimd::sqrt(e + 2.0);
}

// The Gaussian's quantile is sqrt(w) times a smooth function of 1 / sqrt(1 + w / 4), with w = -log(4 q (1 - q)). This
// least-squares polynomial is within 3.2e-6 of it, so one step finishes.
BELLMIX_INLINE Vec gaussian_quantile_guess(Vec q) {
  constexpr double kFit[] = {1.414405262, -0.01369711047, -0.4737873684, 0.8043064392, 0.7771142584, -14.10865029,
                             56.21981141, -124.3631231,   167.0124148,   -134.1304927, 59.10238282,  -10.98737072};
  const Vec w = log1p_positive((0.5 - q) * (0.5 - q) / at_least(q * (1.0 - q), 1e-300));
  return xsimd::sqrt(w) * polynomial(1.0 / xsimd::sqrt(1.0 + 0.25 * w), kFit);
}

// Hill (1970): (df - 1/2) log1p(t^2 / df) is nearly the square of the Gaussian's quantile z, until z^2 passes 3 df.
BELLMIX_INLINE Vec quantile_guess(const StudentShape& law, Vec q, Vec log_q) {
  const Vec z = gaussian_quantile_guess(q);
  if (law.eta < 1e-30) return z;
  const Mask heavy = (z * z * law.eta > 3.0) | Mask(law.eta > 0.7);
  Vec t(0.0);
  if (!xsimd::all(heavy)) {
    constexpr double kSecondOrder[] = {94.5, 36, 6.3, 0.4};
    const double a = law.eta / (1 - law.eta / 2);
    const double b = a * a / 48;
    const Vec x = keep(!heavy, z * (1.0 + b * (z * z + 3.0 + b * polynomial(z * z, kSecondOrder))));
    t = xsimd::sqrt(xsimd::expm1(a * x * x) * (1 / law.eta));
  }
  if (xsimd::none(heavy)) return t;
  const Vec least = (0.5 - q) * __builtin_exp(-law.log_peak);
  return xsimd::select(heavy, at_most(xsimd::max(heavy_quantile_guess(law, -0.6931471805599453 - log_q), least), kHuge),
                       t);
}

// Halley's method on the log of a mass against log t, in which both masses are concave. The central mass serves near
// the median, so that small quantiles keep their digits.
BELLMIX_INLINE Vec upper_quantile(const StudentShape& law, Vec q) {
  constexpr int kMaxSteps = 40;
  Mask moving = (q > 0.0) & (q < 0.5);
  const Mask central = q > 0.25;
  const Vec log_q = log_any(xsimd::select(moving, q, Vec(0.1)));
  const Vec centre = 0.5 - q;
  Vec t = quantile_guess(law, q, log_q);
  for (int step = 0; step < kMaxSteps && xsimd::any(moving); ++step) {
    const HalfLine half = half_line(law, xsimd::select(moving, t, Vec(1.0)));
    const Vec mass =
        xsimd::select(central, xsimd::select(half.far, at_least(0.5 - half.tail, 1e-17), half.centre), half.tail);
    const Mask by_log = half.far & !central;
    const Vec log_ratio = log_any(mass / xsimd::select(central, centre, q));
    const Vec miss = xsimd::select(by_log, half.log_tail - log_q, log_ratio);
    const Vec size =
        exp_any(half.log_density + log_any(t) - keep(by_log, half.log_tail)) / xsimd::select(by_log, Vec(1.0), mass);
    const Vec slope = xsimd::select(central, size, -size);
    const Vec bend = 1.0 - (1 + law.eta) / (law.eta + 1.0 / (t * t)) - slope;  // the second derivative over the first
    const Vec newton = -miss / slope;
    const Vec change = newton / at_least(at_most(1.0 + 0.5 * newton * bend, 2), 0.5);
    const Vec moved = t * exp_any(at_least(at_most(change, 100), -100));
    const Mask overflows = (moved > kHuge) & (t == kHuge);
    t = xsimd::select(moving, xsimd::select(overflows, moved, at_most(moved, kHuge)), t);
    moving = moving & !overflows & (xsimd::abs(change) > 4e-6);
  }
  return xsimd::select(q == 0.5, Vec(0.0), xsimd::select(q == 0.0, Vec(kInf), xsimd::select(q > 0.0, t, Vec(kNaN))));
}

void student_quantile(const StudentShape& law, double sign, const double* p, size_t n, double* out) {
  map(p, n, out, [&](Vec v) BELLMIX_LAMBDA {
    const Mask flipped = v > 0.5;
    const Vec t = upper_quantile(law, xsimd::select(flipped, 1.0 - v, v));
    return xsimd::fma(xsimd::select(flipped, -t, t), Vec(sign * law.scale), Vec(law.loc));
  });
}

}  // namespace
}  // namespace bellmix
