#include "families/elliptical/distance_tails.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/scratch.hpp"

namespace bellmix {
namespace {

// The sum of a first term and those that follow it up to d dimensions. Going from m to m + 2 dimensions multiplies a
// term by growth (1 + m eta) / (m + 2). Terms may rise from far below the doubles, so they carry a power of two.
double sum_of_terms(double log_density, double factor, double growth, double eta, size_t d) {
  constexpr double kLeastLog = -600;
  constexpr int kHeadroom = 800;
  if (!(log_density > -1e9)) return std::isnan(log_density) ? kNaN : 0;
  int exponent = log_density < kLeastLog ? static_cast<int>((log_density - kLeastLog) / std::numbers::ln2) : 0;
  double term = factor * std::exp(log_density - exponent * std::numbers::ln2);
  double sum = 0;
  for (size_t m = d % 2; m < d; m += 2) {
    if (term > 1) {
      const int shift = std::ilogb(term) + kHeadroom;
      term = std::ldexp(term, -shift);
      sum = std::ldexp(sum, -shift);
      exponent += shift;
    }
    sum += term;
    term *= growth * ((1 + real(m) * eta) / real(m + 2));
  }
  return exponent == 0 ? sum : std::ldexp(sum, exponent);
}

}  // namespace

// With f the density of t at sqrt(D), the mass in one dimension is t's two tails, and the next term is 2 sqrt(D) f.
// In no dimensions it is 0, and the next term is (f / f(0))^(1 / (1 + eta)).
void distance_tails(const Law& unit, const double* distances, const double* dimensions, size_t n, double* out) {
  const double eta = 1 / unit.df().value();
  const Scratch roots(n + 1);
  const Scratch logs(n + 1);
  for (size_t i = 0; i < n; ++i) roots[i] = std::sqrt(distances[i]);
  roots[n] = 0;
  unit.tail(Side::upper, roots.data(), n, out);
  unit.log_density(roots.data(), n + 1, logs.data());
  for (size_t i = 0; i < n; ++i) {
    const auto d = static_cast<size_t>(dimensions[i]);
    const double growth = 1 / (eta + 1 / distances[i]);
    const double mass = d % 2 == 1 ? 2 * out[i] + sum_of_terms(logs[i], 2 * roots[i], growth, eta, d)
                                   : sum_of_terms((logs[i] - logs[n]) / (1 + eta), 1, growth, eta, d);
    out[i] = std::min(mass, 1.0);
  }
}

}  // namespace bellmix
