#include "special/gamma.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

#include "kernels/kernels.hpp"
#include "special/boost_policy.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

// Below this eta, the asymptotic series here reach rounding.
constexpr double kSeriesEta = 1.0 / 32;

// For one dimension: Stirling's series, after raising df by 2 at a time until it applies.
TailConstant univariate_constant(double eta) {
  const double steps = eta > kSeriesEta ? std::ceil((1 / kSeriesEta - 1 / eta) / 2) : 0;
  const double shrink = 1 / (1 + 2 * steps * eta);
  const double small = eta * shrink;
  TailConstant series{0, 0, 0};
  for (size_t i = std::size(kStudentSeries); i-- > 0;) {
    const double power = real(2 * i + 1);
    series.value = series.value * small * small + kStudentSeries[i];
    series.slope = series.slope * small * small + kStudentSeries[i] * power;
    if (i > 0) series.curvature = series.curvature * small * small + kStudentSeries[i] * power * (power - 1);
  }
  series.value *= small;
  series.curvature *= small;
  if (steps == 0) return series;
  // Each step multiplies by (1 + j eta) / (1 + (j + 1) eta), for j = 0, 2, 4, ...
  const double rate = 2 * steps * shrink;
  TailConstant sum{0, series.slope * square(shrink) + rate / 2,
                   (series.curvature * square(shrink) - 2 * rate * series.slope) * square(shrink) - square(rate) / 2};
  double product = 1 / std::sqrt(shrink);
  for (size_t step = 0; real(step) < steps; ++step) {
    const double j = real(2 * step);
    const double below = 1 / (1 + j * eta);
    const double above = 1 / (1 + (j + 1) * eta);
    product *= (1 + j * eta) * above;
    sum.slope -= below * above;
    sum.curvature += square((j + 1) * above) - square(j * below);
  }
  sum.value = series.value + std::log(product);
  return sum;
}

struct Tangent {
  double value;
  double slope;
};

// log(df / 2) - digamma(df / 2), which is close to eta.
Tangent log_minus_digamma(double eta) {
  const double e2 = eta * eta;
  if (eta < kSeriesEta / 4)
    return {eta + e2 * (1.0 / 3 - e2 * (2.0 / 15 - e2 * 16 / 63)), 1 + eta * (2.0 / 3 - e2 * 8 / 15)};
  const double half_df = 0.5 / eta;
  return {std::log(half_df) - boost::math::digamma(half_df, MathPolicy()),
          boost::math::trigamma(half_df, MathPolicy()) * 0.5 / e2 - 1 / eta};
}

}  // namespace

double log_gamma(double x) { return boost::math::lgamma(x, MathPolicy()); }

double digamma(double x) { return boost::math::digamma(x, MathPolicy()); }

void add_two_dimensions(double eta, size_t d, TailConstant& constant) {
  const double rate = real(d) / (1 + real(d) * eta);
  constant.value += std::log1p(real(d) * eta);
  constant.slope += rate;
  constant.curvature -= square(rate);
}

TailConstant student_constant(double eta, size_t d) {
  TailConstant constant = d % 2 == 1 ? univariate_constant(eta) : TailConstant{0, 0, 0};
  for (size_t below = 2 - d % 2; below + 2 <= d; below += 2) add_two_dimensions(eta, below, constant);
  return constant;
}

double variance_inflation(double df) {
  if (df <= 2) return df > 1 ? kInf : kNaN;
  return df < kInf ? df / (df - 2) : 1;
}

double mean_log_kernel_drop(double eta, size_t d) {
  return (1 + real(d) * eta) * (real(d) / 2 - eta * student_constant(eta, d).slope);
}

// By Fisher's identity, the M-step's equation is h(new) = h(old) + 2 eta^2 score, with h = log_minus_digamma.
// Stirling's series, after the argument is raised to where a few terms serve. Two terms at once make one gamma
// function.
double log_multivariate_gamma(double df, size_t count) {
  const auto stirling = [](double x) {
    double raised = 1;
    while (x < 5) raised *= x++;
    const double r = 1 / (x * x);
    const double series = (1.0 / 12 - r * (1.0 / 360 - r / 1260)) / x;
    return (x - 0.5) * std::log(x) - x + kLogTwoPi / 2 + series - (raised != 1 ? std::log(raised) : 0);
  };
  double sum = count % 2 == 1 ? stirling((df - real(count - 1)) / 2) : 0;
  for (size_t j = 1; j < count; j += 2) {
    const double x = df - real(j);
    sum += stirling(x) + (1 - x) * std::numbers::ln2 + (kLogTwoPi - std::numbers::ln2) / 2;
  }
  return sum;
}

double multivariate_digamma_excess(double df, size_t count) {
  LogProduct ratios;
  double sum = 0;
  for (size_t j = 0; j < count; ++j) {
    double x = (df - real(j)) / 2;
    while (x < 6) sum -= 1 / x++;
    const double r = 1 / (x * x);
    sum -= 0.5 / x + r * (1.0 / 12 - r * (1.0 / 120 - r / 252));
    ratios.multiply(2 * x / df);
  }
  return sum + ratios.log();
}

double em_update_of_eta(double eta, double mean_score) {
  const double target = log_minus_digamma(eta).value + 2 * eta * eta * mean_score;
  for (int step = 0; step < 30; ++step) {
    const Tangent h = log_minus_digamma(eta);
    const double change = (target - h.value) / h.slope;
    eta = std::max(eta + change, 0.0);
    if (!(std::abs(change) > 1e-8 * eta)) break;
  }
  return eta;
}

}  // namespace bellmix
