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
BELLMIX_INLINE Vec log_debye_factor(double order, Vec radius) {
  const Vec inverse = 1.0 / radius;
  const Vec p2 = (order * inverse) * (order * inverse);
  Vec sum(0.0);
  for (size_t k = kDebyeTerms - 1; k >= 1; --k) {
    Vec term(0.0);
    for (size_t j = order == 0 ? 1 : k + 1; j-- > 0;) term = xsimd::fma(term, p2, Vec(kDebye.cells[k][j]));
    sum = (sum + term) * inverse;
  }
  return xsimd::log1p(sum) - 0.5 * (1.8378770664093456 + log_normal(radius));
}

void log_bessel_i(const double* x, size_t n, double order, double log_factorial, bool scaled, double* out) {
  double series[kBesselSeriesTerms];  // of (I(v, x) v! / (x / 2)^v - 1) / q, in q = x^2 / 4; all are positive
  double term = 1;
  for (size_t k = 1; k <= kBesselSeriesTerms; ++k) {
    const auto index = static_cast<double>(k);
    series[k - 1] = term *= order < kDebyeRadius ? 1 / (index * (order + index)) : 0;
  }
  map(x, n, out, [&](Vec v) BELLMIX_LAMBDA {
    const Vec radius = xsimd::select(v > 1e150, v, xsimd::sqrt(xsimd::fma(v, v, Vec(order * order))));
    const Mask near = radius < kDebyeRadius;
    Vec result(0.0);
    if (xsimd::any(near)) {
      const Vec q = keep(near, 0.25 * v * v);
      result = log1p_positive(q * polynomial(q, series)) - log_factorial;
      if (scaled) result -= v + order * 0.6931471805599453;
      if (!scaled && order > 0) result += order * log_any(0.5 * v);
    }
    if (!xsimd::all(near)) {
      const Vec lead = order / (radius + v);  // (radius - x) / v
      const Vec rest = scaled ? order * (lead - log_any(order + radius))
                              : radius - order * xsimd::select(v < 1.0, log_any(order + radius) - log_any(v),
                                                               log1p_positive(order * (1.0 + lead) / v));
      result = xsimd::select(near, result, log_debye_factor(order, radius) + rest);
    }
    return xsimd::select(v == kInf, Vec(scaled ? -kInf : kInf), xsimd::select(v >= 0.0, result, Vec(kNaN)));
  });
}

}  // namespace
}  // namespace bellmix
