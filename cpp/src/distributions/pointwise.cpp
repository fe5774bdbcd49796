// The methods of Distribution that map points or probabilities to numbers.

#include <algorithm>
#include <cmath>

#include "contracts/scoring.hpp"
#include "data/turns.hpp"
#include "distributions/calls.hpp"
#include "distributions/scorer.hpp"
#include "kernels/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// The quantile plus the mean shortfall beyond it, which an error in the quantile moves only to second order. A mass
// over 1/2 is the whole less the other tail.
void tail_means(const Law& law, Side side, const double* p, size_t n, double* out) {
  if (law.space().turn) fail("a circular ", law.kind(), " has no tail_mean");
  const Scratch scratch(3 * n);
  double* edge = scratch.data();
  double* beyond = edge + n;
  double* within = beyond + n;
  law.quantile(side, p, n, edge);
  law.shortfall(side, edge, n, beyond);
  const double sign = side == Side::upper ? 1 : -1;
  const bool any_large = std::any_of(p, p + n, [](double mass) { return mass > 0.5; });
  const double mean = any_large ? law.mean()[0] : kNaN;
  if (any_large) law.shortfall(opposite(side), edge, n, within);
  for (size_t i = 0; i < n; ++i) {
    if (p[i] == 1 || (p[i] > 0.5 && std::isfinite(mean))) {
      out[i] = p[i] == 1 ? mean : mean + ((1 - p[i]) * (mean - edge[i]) + sign * within[i]) / p[i];
    } else {
      out[i] = edge[i] + sign * (std::isinf(edge[i]) ? kInf : (p[i] == 0 ? 0 : beyond[i] / p[i]));
    }
  }
}

void check_applies(const Law& law, Function function) {
  if (function > Function::logpdf && law.space().multivariate) {
    fail("a multivariate ", law.kind(), " has no cdf or quantiles: take the law of one column, as in marginal(0)");
  }
}

void apply(const Law& law, Function function, const double* x, size_t n, double* out) {
  switch (function) {
    case Function::pdf:
      law.log_density(x, n, out);
      return kernels().exp(out, n, out);
    case Function::logpdf:
      return law.log_density(x, n, out);
    case Function::cdf:
      return law.tail(Side::lower, x, n, out);
    case Function::sf:
      return law.tail(Side::upper, x, n, out);
    case Function::logcdf:
      return law.log_tail(Side::lower, x, n, out);
    case Function::logsf:
      return law.log_tail(Side::upper, x, n, out);
    case Function::ppf:
      return law.quantile(Side::lower, x, n, out);
    case Function::isf:
      return law.quantile(Side::upper, x, n, out);
    case Function::lower_tail_mean:
      return tail_means(law, Side::lower, x, n, out);
    case Function::upper_tail_mean:
      return tail_means(law, Side::upper, x, n, out);
  }
}

// The same law on the turn whose middle is its mean direction.
Distribution centred(const Distribution& distribution, const Turn& turn) {
  double middle = distribution.mean()[0];
  if (std::isnan(middle))
    middle = distribution.kind() == "VonMises" ? distribution.mode()[0] : turn.low + turn.period / 2;
  return moved_to_turns(distribution, {Turn{turn.period, middle - turn.period / 2}});
}

}  // namespace

double Distribution::evaluate(Function function, double x) const {
  check_applies(*law_, function);
  double result = 0;
  apply(*law_, function, &x, 1, &result);
  return result;
}

std::vector<double> Distribution::evaluate(Function function, const DataArgument& x) const {
  std::vector<double> out(x.rows());
  evaluate(function, x, out);
  return out;
}

void Distribution::evaluate(Function function, const DataArgument& x, std::span<double> out) const {
  check_applies(*law_, function);
  check_columns(*this, x);
  if (!is_multivariate()) {
    return map_values(x, out, function <= Function::logpdf ? 4 : 60,
                      [&](const double* in, size_t n, double* to) { apply(*law_, function, in, n, to); });
  }
  check_output_size(out.size(), x.rows());
  score_rows(scorer_of(*law_), *Input(x, std::as_bytes(out)), {.log_density = out.data()});
  if (function == Function::pdf) map_values(out, out, 2, kernels().exp);
}

std::pair<double, double> Distribution::interval(double confidence) const {
  std::pair<double, double> ends;
  interval(DataView::sequence(&confidence, 1), {&ends.first, 1}, {&ends.second, 1});
  return ends;
}

void Distribution::interval(const DataArgument& confidence, std::span<double> starts, std::span<double> ends) const {
  std::vector<double> tails(confidence.rows());
  for (size_t i = 0; i < tails.size(); ++i) {
    if (confidence(i) < 0 || confidence(i) > 1) fail("confidence must lie in [0, 1], but is ", confidence(i));
    tails[i] = (1 - confidence(i)) / 2;
  }
  const std::optional<Turn> own = turn();
  const Distribution law = own ? centred(*this, *own) : *this;
  law.evaluate(Function::ppf, tails, starts);
  law.evaluate(Function::isf, tails, ends);
  if (!own) return;
  for (const std::span<double> side : {starts, ends})
    kernels().wrap(side.data(), side.size(), own->low, own->period, side.data());
}

double Distribution::arc_probability(double start, double end) const {
  const std::optional<Turn> own = turn();
  if (!own) fail("this ", kind(), " is not a distribution of one angle, so it has no arc_probability");
  const double from = wrapped(start, *own);
  const double to = wrapped(end, *own);
  if (std::isnan(from + to)) return kNaN;
  const double turns = (end - start) / own->period;
  if (turns > 0.5 && std::abs(turns - std::round(turns)) <= 2 * kEpsilon * (turns + std::abs(start) / own->period))
    return 1;
  if (from <= to) return law_->arc_mass(from, to);
  return std::min(law_->arc_mass(from, own->low + own->period) + law_->arc_mass(own->low, to), 1.0);
}

void Distribution::arc_probability(const DataArgument& starts, const DataArgument& ends, std::span<double> out) const {
  if (starts.rows() != ends.rows()) fail("there are ", starts.rows(), " starts for ", ends.rows(), " ends");
  check_output_size(out.size(), starts.rows());
  const Input from(starts, std::as_bytes(out), true);
  const Input to(ends, std::as_bytes(out), true);
  parallel_ranges(out.size(), 600, [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) out[i] = arc_probability((*from)(i), (*to)(i));
  });
}

}  // namespace bellmix
