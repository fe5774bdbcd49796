#include "contracts/law.hpp"

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Replaces out[i] by the value of `function` at x[i], wherever `chosen(i)` holds.
template <class Chosen, class Function>
void redo_where(const double* x, size_t n, double* out, const Chosen& chosen, const Function& function) {
  const Scratch some(2 * n);
  size_t count = 0;
  for (size_t i = 0; i < n; ++i) {
    some[count] = x[i];
    count += chosen(i) ? 1 : 0;
  }
  if (count == 0) return;
  function(some.data(), count, &some[n]);
  for (size_t i = 0, at = n; i < n; ++i) {
    if (chosen(i)) out[i] = some[at++];
  }
}

}  // namespace

void Law::lacks(std::string_view what) const {
  fail(space_.multivariate ? "a multivariate " : (space_.turn ? "a circular " : "a "), kind(), " has no ", what);
}

void Law::log_density(const double* /*x*/, size_t /*n*/, double* /*out*/) const {
  fail("this ", kind(), " has ", space_.dimension, " columns, so it takes rows, not single numbers");
}

void Law::log_tail(Side side, const double* x, size_t n, double* out) const {
  const Scratch mass(n);
  tail(side, x, n, mass.data());
  kernels().log(mass.data(), n, out);
  redo_where(
      x, n, out, [&](size_t i) { return mass[i] > 0.9; },
      [&](const double* at, size_t count, double* to) {
        tail(opposite(side), at, count, to);
        std::transform(to, to + count, to, [](double rest) { return std::log1p(-rest); });
      });
  redo_where(
      x, n, out, [&](size_t i) { return mass[i] < 1e-290; },
      [&](const double* at, size_t count, double* to) { far_log_tail(side, at, count, to); });
}

void Law::far_log_tail(Side side, const double* x, size_t n, double* out) const {
  tail(side, x, n, out);
  kernels().log(out, n, out);
}

std::vector<double> Law::deviations() const {
  std::vector<double> roots = variances();
  for (double& root : roots) root = std::sqrt(root);
  return roots;
}

std::vector<double> Law::uncorrelated_covariance() const {
  const size_t d = space_.dimension;
  const std::vector<double> diagonal = variances();
  std::vector<double> matrix(d * d, 0.0);
  for (size_t j = 0; j < d; ++j) matrix[j * d + j] = diagonal[j];
  return matrix;
}

Distribution Law::conditional(const Columns& /*given*/, const std::vector<double>& /*values*/,
                              const Columns& rest) const {
  if (!has_independent_columns()) lacks("marginal or conditional law");
  return marginal(rest);
}

Distribution Law::on_turns(const Turns& turns) const {
  Parameters moved = parameters();
  *std::ranges::find(moved, "low", &Parameter::name) = {"low", turns[0].value().low};
  return Distribution::make(kind(), moved);
}

Distribution Law::marginal(const Columns& /*columns*/) const { lacks("marginal or conditional law"); }
void Law::tail(Side /*side*/, const double* /*x*/, size_t /*n*/, double* /*out*/) const { lacks("cdf"); }
void Law::quantile(Side /*side*/, const double* /*p*/, size_t /*n*/, double* /*out*/) const { lacks("quantiles"); }
void Law::shortfall(Side /*side*/, const double* /*x*/, size_t /*n*/, double* /*out*/) const { lacks("tail_mean"); }
double Law::arc_mass(double /*start*/, double /*end*/) const { lacks("arc_probability"); }
Resultant Law::resultant() const { lacks("mean direction"); }
std::vector<double> Law::mean() const { lacks("mean"); }
std::vector<double> Law::covariance() const { lacks("covariance"); }
std::vector<double> Law::variances() const { lacks("variance"); }
std::vector<double> Law::mode() const { lacks("mode"); }
double Law::entropy() const { lacks("entropy"); }

}  // namespace bellmix
