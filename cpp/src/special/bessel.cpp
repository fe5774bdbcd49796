#include "special/bessel.hpp"

#include <array>
#include <cmath>

#include "bellmix/special.hpp"
#include "kernels/kernels.hpp"
#include "special/gamma.hpp"
#include "support/elementwise.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

// From this hypot(order, x) up, kDebyeTerms terms of the uniform expansion reach rounding.
constexpr double kDebyeRadius = 30;
constexpr size_t kDebyeTerms = 17;

// Debye's polynomials, u_k(p) = sum over j of table[k][j] p^(k + 2j), from their recurrence (DLMF 10.41.9).
constexpr auto kDebye = [] {
  std::array<std::array<double, kDebyeTerms>, kDebyeTerms> table{};
  table[0][0] = 1;
  for (size_t k = 0; k + 1 < kDebyeTerms; ++k) {
    for (size_t j = 0; j <= k; ++j) {
      const double power = real(k + 2 * j);
      table[k + 1][j] += table[k][j] * (power / 2 + 1 / (8 * (power + 1)));
      table[k + 1][j + 1] -= table[k][j] * (power / 2 + 5 / (8 * (power + 3)));
    }
  }
  return table;
}();

// log of I(order, x) exp(-radius) ((order + radius) / x)^order, with radius = hypot(order, x).
double log_debye_factor(double order, double radius) {
  const double p2 = square(order / radius);
  double sum = 0;
  for (size_t k = kDebyeTerms - 1; k >= 1; --k) {
    double term = 0;
    for (size_t j = k + 1; j-- > 0;) term = term * p2 + kDebye[k][j];
    sum = (sum + term) / radius;
  }
  return std::log1p(sum) - (kLogTwoPi + std::log(radius)) / 2;
}

// log of I(order, x) Gamma(order + 1) / (x / 2)^order, by its power series, whose terms are all positive.
double log_series(double order, double x) {
  double term = 1;
  double tail = 0;
  for (int k = 1; k < 100 && term > tail * kEpsilon / 8; ++k) {
    term *= x * x / (4 * k * (order + k));
    tail += term;
  }
  return std::log1p(tail);
}

double order_of(double dim) {
  if (!(dim >= 2 && dim <= 1e15)) fail("dim must be at least 2 and at most 1e15, but is ", dim);
  return dim / 2;
}

}  // namespace

BesselRatio mean_resultant(double kappa, double dim) {
  BesselRatio result{};
  kernels().bessel_ratio(&kappa, 1, order_of(dim), &result.ratio, &result.complement);
  return result;
}

double concentration(BesselRatio resultant, double dim) {
  double kappa = 0;
  kernels().bessel_ratio_inverse(&resultant.ratio, &resultant.complement, 1, order_of(dim), &kappa);
  return kappa;
}

double log_peak_on_sphere(double kappa, double dim) {
  if (kappa == kInf) return kInf;
  const double order = dim / 2 - 1;
  const double radius = std::hypot(order, kappa);
  const double log_scaled =  // of I(order, kappa) exp(-kappa) / kappa^order
      radius < kDebyeRadius
          ? log_series(order, kappa) - kappa - log_gamma(order + 1) - order * std::numbers::ln2
          : log_debye_factor(order, radius) + order * (order / (radius + kappa) - std::log(order + radius));
  return -dim / 2 * kLogTwoPi - log_scaled;
}

namespace special {

double bessel_ratio(double kappa, double dim) { return mean_resultant(kappa, dim).ratio; }

void bessel_ratio(const DataView& kappa, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(kappa, out, 15,
             [&](const double* x, size_t n, double* to) { kernels().bessel_ratio(x, n, order, to, nullptr); });
}

double bessel_ratio_inverse(double r, double dim) { return concentration({r, 1 - r}, dim); }

void bessel_ratio_inverse(const DataView& r, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(r, out, 60,
             [&](const double* x, size_t n, double* to) { kernels().bessel_ratio_inverse(x, nullptr, n, order, to); });
}

double log_bessel_i(double order, double x) {
  if (!(order >= 0 && x >= 0)) return kNaN;
  if (x == 0) return order == 0 ? 0 : -kInf;
  if (x == kInf) return kInf;
  const double radius = std::hypot(order, x);
  if (radius < kDebyeRadius) return log_series(order, x) + order * std::log(x / 2) - log_gamma(order + 1);
  return log_debye_factor(order, radius) + radius - order * std::asinh(order / x);
}

}  // namespace special
}  // namespace bellmix
