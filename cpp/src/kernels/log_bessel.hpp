#pragma once

// log I(v, x): its power series for hypot(v, x) < 30, and Debye's uniform expansion beyond.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

constexpr double kDebyeRadius = 30;
constexpr size_t kDebyeTerms = 17;
constexpr size_t kBesselSeriesTerms = 46;

// Debye's polynomials, u_k(p) = sum over j of cells[k][j] p^(k + 2j), from their recurrence (DLMF 10.41.9).
struct DebyeTable {
  double cells[kDebyeTerms][kDebyeTerms] = {{1}};

  constexpr DebyeTable() {
    for (size_t k = 0; k + 1 < kDebyeTerms; ++k) {
      for (size_t j = 0; j <= k; ++j) {
        const auto power = static_cast<double>(k + 2 * j);
        cells[k + 1][j] += cells[k][j] * (power / 2 + 1 / (8 * (power + 1)));
        cells[k + 1][j + 1] -= cells[k][j] * (power / 2 + 5 / (8 * (power + 3)));
      }
    }
  }
};
constexpr DebyeTable kDebye;

// The log of I(v, x) exp(-radius) ((v + radius) / x)^v.
BELLMIX_INLINE Vec log_debye_factor(Vec order, Vec radius) {
  const bool order_zero = xsimd::all(order == 0.0);
  const Vec inverse = 1.0 / radius;
  const Vec p2 = (order * inverse) * (order * inverse);
  Vec sum(0.0);
  for (size_t k = kDebyeTerms - 1; k >= 1; --k) {
    Vec term(0.0);
    for (size_t j = order_zero ? 1 : k + 1; j-- > 0;) term = xsimd::fma(term, p2, Vec(kDebye.cells[k][j]));
    sum = (sum + term) * inverse;
  }
  return xsimd::log1p(sum) - 0.5 * (1.8378770664093456 + log_normal(radius));
}

// Of order 0, the coefficient of q^k is 1 / k!^2.
struct ZeroOrderSeries {
  double cells[kBesselSeriesTerms + 1] = {1};

  constexpr ZeroOrderSeries() {
    for (size_t k = 1; k <= kBesselSeriesTerms; ++k) cells[k] = cells[k - 1] / static_cast<double>(k * k);
  }
};
constexpr ZeroOrderSeries kZeroOrder;

// The even and odd terms make two short chains.
BELLMIX_INLINE Vec zero_order_series(Vec q) {
  const Vec q2 = q * q;
  Vec odd(0.0);
  Vec even(0.0);
  for (size_t k = kBesselSeriesTerms; k >= 2; k -= 2) {
    even = xsimd::fma(even, q2, Vec(kZeroOrder.cells[k]));
    odd = xsimd::fma(odd, q2, Vec(kZeroOrder.cells[k - 1]));
  }
  return q * xsimd::fma(even, q, odd);
}

// I(v, x) v! / (x / 2)^v - 1, in q = x^2 / 4. Horner's rule runs on a fraction, so that one division serves all terms.
BELLMIX_INLINE Vec bessel_series(Vec order, Vec q) {
  if (xsimd::all(order == 0.0)) return zero_order_series(q);
  Vec numerator(1.0);
  Vec denominator(1.0);
  for (size_t term = kBesselSeriesTerms; term >= 2; --term) {
    const auto k = static_cast<double>(static_cast<int>(term));
    denominator *= xsimd::fma(order, Vec(k), Vec(k * k));
    numerator = xsimd::fma(q, numerator, denominator);
  }
  return q * numerator / (denominator * (order + 1.0));
}

BELLMIX_INLINE Vec log_bessel(Vec x, Vec order, Vec log_factorial, bool scaled) {
  const Vec radius = xsimd::select(x > 1e150, x, xsimd::sqrt(xsimd::fma(x, x, order * order)));
  const Mask near = radius < kDebyeRadius;
  Vec result(0.0);
  if (xsimd::any(near)) {
    result = log1p_positive(bessel_series(keep(near, order), keep(near, 0.25 * x * x))) - log_factorial;
    if (scaled) result -= x + order * 0.6931471805599453;
    if (!scaled && xsimd::any(order > 0.0)) result += keep(order > 0.0, order * log_any(0.5 * x));
  }
  if (!xsimd::all(near)) {
    const Vec lead = order / (radius + x);  // (radius - x) / v
    const Vec rest = scaled ? order * (lead - log_any(order + radius))
                            : radius - order * xsimd::select(x < 1.0, log_any(order + radius) - log_any(x),
                                                             log1p_positive(order * (1.0 + lead) / x));
    result = xsimd::select(near, result, log_debye_factor(order, radius) + rest);
  }
  return xsimd::select(x == kInf, Vec(scaled ? -kInf : kInf), xsimd::select(x >= 0.0, result, Vec(kNaN)));
}

void log_bessel_i(const double* x, size_t n, Each orders, Each log_factorials, bool scaled, double* out) {
  for (size_t i = 0; i < n; i += kLanes) {
    store_some(out + i, n - i,
               log_bessel(load_some(x + i, n - i), load_each(orders, i, n), load_each(log_factorials, i, n), scaled));
  }
}

}  // namespace
}  // namespace bellmix
