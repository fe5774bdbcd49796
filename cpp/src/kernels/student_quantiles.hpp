#pragma once

// The quantiles of t, and of the Gaussian as its limit.

#include "kernels/student_tails.hpp"

namespace bellmix {
namespace {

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

bool has_closed_quantile(double eta) { return eta == 1 || eta == 0.5 || eta == 0.25; }

// For df of 1, 2 and 4. The last is the root of a cubic, arranged so that nothing cancels.
BELLMIX_INLINE Vec closed_quantile(double eta, Vec q) {
  if (eta == 1) {
    const SinCos angle = sincos_turn(q, 2);
    return angle.cos / angle.sin;
  }
  const Vec root = xsimd::sqrt(q * (1.0 - q));
  const Vec tangent = (0.5 - q) / root;
  if (eta == 0.5) return tangent * 1.4142135623730951;
  const SinCos third = sincos_turn(xsimd::atan(tangent), 6 * kPi);
  return third.sin * xsimd::sqrt(8.0 * third.cos / root);
}

// The search for the t >= 0 that has the mass q beyond it.
struct QuantileSearch {
  Vec q;
  Vec log_q;
  Vec t;
  Mask moving;
};

// Halley's method on the log of a mass against log t, in which both masses are concave. The central mass serves near
// the median, so that small quantiles keep their digits.
BELLMIX_INLINE void take_step(const StudentShape& law, const HalfLine& half, QuantileSearch& search) {
  const auto [q, log_q, t, moving] = search;
  const Mask central = q > 0.25;
  const Vec mass =
      xsimd::select(central, xsimd::select(half.far, at_least(0.5 - half.tail, 1e-17), half.centre), half.tail);
  const Mask by_log = half.far & !central;
  const Vec log_ratio = log_any(mass / xsimd::select(central, 0.5 - q, q));
  const Vec miss = xsimd::select(by_log, half.log_tail - log_q, log_ratio);
  const Vec size =
      exp_any(half.log_density + log_any(t) - keep(by_log, half.log_tail)) / xsimd::select(by_log, Vec(1.0), mass);
  const Vec slope = xsimd::select(central, size, -size);
  const Vec bend = 1.0 - (1 + law.eta) / (law.eta + 1.0 / (t * t)) - slope;  // the second derivative over the first
  const Vec newton = -miss / slope;
  const Vec change = newton / at_least(at_most(1.0 + 0.5 * newton * bend, 2), 0.5);
  const Vec moved = t * exp_any(at_least(at_most(change, 100), -100));
  const Mask overflows = (moved > kHuge) & (t == kHuge);
  search.t = xsimd::select(moving, xsimd::select(overflows, moved, at_most(moved, kHuge)), t);
  search.moving = moving & !overflows & (xsimd::abs(change) > 4e-6);
}

// Each stage is one long chain of dependent operations, so several vectors go through it in turn, and overlap.
constexpr size_t kSearchesTogether = 8;

void finish_searches(const StudentShape& law, QuantileSearch* searches, size_t count) {
  constexpr int kMaxSteps = 40;
  if (has_closed_quantile(law.eta)) {
    for (size_t i = 0; i < count; ++i) searches[i].t = closed_quantile(law.eta, searches[i].q);
    return;
  }
  QuantileSearch* open[kSearchesTogether];
  HalfLine halves[kSearchesTogether];
  for (size_t i = 0; i < count; ++i) searches[i].t = quantile_guess(law, searches[i].q, searches[i].log_q);
  for (int step = 0; step < kMaxSteps; ++step) {
    size_t n = 0;
    for (size_t i = 0; i < count; ++i) {
      open[n] = searches + i;
      n += xsimd::any(searches[i].moving) ? 1 : 0;
    }
    if (n == 0) break;
    for (size_t i = 0; i < n; ++i) halves[i] = half_line(law, xsimd::select(open[i]->moving, open[i]->t, Vec(1.0)));
    for (size_t i = 0; i < n; ++i) take_step(law, halves[i], *open[i]);
  }
}

void student_quantile(const StudentShape& law, double sign, const double* p, size_t n, double* out) {
  QuantileSearch searches[kSearchesTogether];
  for (size_t first = 0; first < n; first += kSearchesTogether * kLanes) {
    size_t count = 0;
    for (size_t at = first; at < n && count < kSearchesTogether; at += kLanes) {
      const Vec v = load_some(p + at, n - at);
      const Vec q = xsimd::select(v > 0.5, 1.0 - v, v);
      const Mask inside = (q > 0.0) & (q < 0.5);
      searches[count++] = {q, log_any(xsimd::select(inside, q, Vec(0.1))), Vec(0.0), inside};
    }
    finish_searches(law, searches, count);
    for (size_t i = 0, at = first; i < count; ++i, at += kLanes) {
      const Vec q = searches[i].q;
      const Vec t =
          xsimd::select(q > 0.0, keep(q != 0.5, searches[i].t), xsimd::select(q == 0.0, Vec(kInf), Vec(kNaN)));
      const Vec signed_t = xsimd::select(load_some(p + at, n - at) > 0.5, -t, t);
      store_some(out + at, n - at, xsimd::fma(signed_t, Vec(sign * law.scale), Vec(law.loc)));
    }
  }
}

}  // namespace
}  // namespace bellmix
