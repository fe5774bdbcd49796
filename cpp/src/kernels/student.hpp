#pragma once

// Student's t, in terms of eta = 1 / df, so that the Gaussian is the ordinary point eta = 0.
// At squared distance D in d dimensions, the log-kernel is -(1 / eta + d) / 2 * log1p(eta D).

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

// Below this eta, t and the Gaussian differ only at log-densities under -1e130.
constexpr double kGaussianEta = 1e-150;

bool student_log_kernel(const double* distance, const double* dimensions, size_t rows, double eta, double offset,
                        double* log_term, double* joint) {
  const bool gaussian = eta < kGaussianEta;
  const double half_df = gaussian ? 0 : 0.5 / eta;
  Mask all_finite(true);
  for (size_t i = 0; i < rows; i += kLanes) {
    const Vec base = load(joint + i) + offset;
    if (gaussian) {
      store(log_term + i, Vec(0.0));
      store(joint + i, xsimd::fma(load(distance + i), Vec(-0.5), base));
    } else {
      const Vec y = load(distance + i) * eta;
      const Vec u = y + 1.0;
      const Vec log = keep(y <= kHuge, log_corrected(u, y - (u - 1.0)));
      all_finite = all_finite & (y <= kHuge);
      store(log_term + i, log);
      store(joint + i, xsimd::fnma(xsimd::fma(load(dimensions + i), Vec(0.5), Vec(half_df)), log, base));
    }
  }
  return !xsimd::all(all_finite);
}

// With q = D / (1 + eta D) and s = eta q, the derivatives in eta need (log1p(eta D) - s - s^2 / 2) / eta^3. It cancels
// for small s, where its series q^3 (1/3 + s/4 + ...) takes over.
void student_weights(const double* distance, const double* log_term, const double* dimensions,
                     const double* responsibility, size_t rows, double eta, double* w, double* derivatives) {
  constexpr double kSeries[] = {1.0 / 3, 1.0 / 4, 1.0 / 5, 1.0 / 6, 1.0 / 7};
  const double df_cubed = eta > 1e-100 ? 1 / (eta * eta * eta) : 0;
  Vec sum[kTailDerivatives];
  unroll<kTailDerivatives>([&](auto i) BELLMIX_LAMBDA { sum[i] = Vec(0.0); });
  for (size_t i = 0; i < rows; i += kLanes) {
    const Vec squared = at_most(load(distance + i), kHuge);  // infinity times an eta of 0 would be NaN
    const Vec d = load(dimensions + i);
    const Vec r = load(responsibility + i);
    const Vec shrink = 1.0 / xsimd::fma(squared, Vec(eta), Vec(1.0));
    const Vec weight = r * xsimd::fma(d, Vec(eta), Vec(1.0)) * shrink;
    store(w + i, weight);
    if (derivatives == nullptr) continue;
    const Vec q = at_most(squared * shrink, 1e90);
    const Vec s = q * eta;
    const Vec q2 = q * q;
    const Vec cubic = xsimd::select(s < 0.005, q2 * q * polynomial(s, kSeries),
                                    xsimd::fnma(s, xsimd::fma(s, Vec(0.5), Vec(1.0)), load(log_term + i)) * df_cubed);
    const Vec dq = d * q;
    sum[kByEta] = xsimd::fma(r, xsimd::fma(cubic, Vec(eta), xsimd::fms(q2, Vec(0.5), dq)), sum[kByEta]);
    sum[kEtaInformation] = xsimd::fma(r, xsimd::fnma(dq, q, cubic + cubic), sum[kEtaInformation]);
    sum[kByEtaAndTau] = xsimd::fma(r, xsimd::fms(dq, shrink, q2), sum[kByEtaAndTau]);
    sum[kTauInformation] = xsimd::fma(weight, q, sum[kTauInformation]);
    sum[kByTau] = xsimd::fma(r, xsimd::fms(dq, Vec(eta), d - q), sum[kByTau]);
  }
  if (derivatives == nullptr) return;
  unroll<kTailDerivatives>([&](auto i) BELLMIX_LAMBDA { sum[i] *= 0.5; });
  add_lane_sums<kTailDerivatives>(sum, derivatives);
}

// log1p(eta z^2), also where z^2 overflows.
BELLMIX_INLINE Vec log1p_scaled_square(Vec z, double eta) {
  const Vec y = z * eta * z;
  const Vec log = log1p_positive(y);
  if (xsimd::none(y > kHuge)) return log;
  return xsimd::select(y > kHuge, 2.0 * log_any(xsimd::abs(z)) + __builtin_log(eta), log);
}

void student_log_density(const double* x, size_t n, double loc, double scale, double eta, double log_peak,
                         double* out) {
  if (eta < kGaussianEta) {
    return map(x, n, out, [&](Vec v) BELLMIX_LAMBDA {
      const Vec z = (v - loc) / scale;
      return xsimd::fnma(0.5 * z, z, Vec(log_peak));
    });
  }
  const Vec power(0.5 / eta + 0.5);
  map(x, n, out, [&](Vec v) BELLMIX_LAMBDA {
    return xsimd::fnma(power, log1p_scaled_square((v - loc) / scale, eta), Vec(log_peak));
  });
}

// The normaliser is Stirling's series at df + 32, brought down by 16 ratios. With df = a / b and a + b = 1, none of
// their products can overflow.
void student_log_densities(const double* x, size_t n, Each dfs, Each locs, Each scales, double* out) {
  for (size_t i = 0; i < n; i += kLanes) {
    const Vec df = at_most(load_each(dfs, i, n), 1 / kGaussianEta);
    const Vec scale = load_each(scales, i, n);
    const Vec z = (load_some(x + i, n - i) - load_each(locs, i, n)) / scale;
    const Vec b = 1.0 / (df + 1.0);
    const Vec a = df * b;
    Vec products[2] = {Vec(1.0), Vec(1.0)};
    unroll<31>([&](auto j) BELLMIX_LAMBDA { products[(j + 1) % 2] *= xsimd::fma(b, Vec(j + 1.0), a); });
    const Vec raised_df = xsimd::fma(b, Vec(32.0), a);
    const Vec small = b / raised_df;
    const Vec ratio = products[0] / products[1];
    const Vec log_peak = xsimd::fma(small, polynomial(small * small, kStudentSeries),
                                    0.5 * (log_normal(ratio * ratio * a * raised_df) - 1.8378770664093456));
    const Vec y = z / df * z;
    Vec log_term = log1p_positive(y);
    if (xsimd::any(y > kHuge))
      log_term = xsimd::select(y > kHuge, 2.0 * log_any(xsimd::abs(z)) - log_any(df), log_term);
    const Vec decay = xsimd::select(df >= 1 / kGaussianEta, z * z, (df + 1.0) * log_term);
    store_some(out + i, n - i, xsimd::fnma(decay, Vec(0.5), log_peak - log_normal(scale)));
  }
}

}  // namespace
}  // namespace bellmix
