#include "distributions/mixture_law.hpp"

#include <algorithm>
#include <numeric>

#include "bellmix/mixture.hpp"
#include "contracts/scoring.hpp"
#include "data/turns.hpp"
#include "distributions/calls.hpp"
#include "distributions/scorer.hpp"
#include "support/errors.hpp"

namespace bellmix {

MixtureLaw::MixtureLaw(std::vector<Distribution> components, std::vector<double> weights)
    : Law(nested(
          std::ranges::max(components, {}, [](const Distribution& d) { return d.law().space().depth; }).law().space())),
      components_(std::move(components)),
      weights_(std::move(weights)),
      cumulative_weights_(weights_.size()) {
  std::exclusive_scan(weights_.begin(), weights_.end(), cumulative_weights_.begin(), 0.0);
  const double total = cumulative_weights_.back() + weights_.back();
  for (double& cumulative : cumulative_weights_) cumulative /= total;
}

void MixtureLaw::log_density(const double* x, size_t n, double* out) const {
  if (space().multivariate) return Law::log_density(x, n, out);
  score_rows(scorer_of(*this), DataView::sequence(x, n), {.log_density = out});
  if (!space().turn) return;
  // Infinity is no angle, and a point mass is scored as the largest finite number.
  for (size_t i = 0; i < n; ++i) out[i] = std::isinf(x[i]) ? kNaN : (out[i] > 1e308 ? kInf : out[i]);
}

void MixtureLaw::draw(Stream stream, size_t n, double* out) const {
  std::vector<std::int64_t> labels(n);
  draw(stream, n, out, labels.data());
}

// Each component draws its share in one run, and the rows are then dealt out by label.
void MixtureLaw::draw(Stream stream, size_t n, double* out, std::int64_t* labels) const {
  const size_t d = space().dimension;
  const Scratch draws(n * d);
  kernels().uniform_draws(stream.key(), n, draws.data());
  std::vector<size_t> next(components_.size() + 1, 0);
  for (size_t i = 0; i < n; ++i) {
    const size_t label = last_at_most(cumulative_weights_.data(), components_.size(), draws[i]);
    labels[i] = static_cast<std::int64_t>(label);
    ++next[label + 1];
  }
  for (size_t k = 0; k < components_.size(); ++k) {
    if (next[k + 1] > 0) components_[k].law().draw(stream.branch(k), next[k + 1], &draws[next[k] * d]);
    next[k + 1] += next[k];
  }
  for (size_t i = 0; i < n; ++i) {
    const double* row = &draws[next[static_cast<size_t>(labels[i])]++ * d];
    if (d == 1) {
      out[i] = *row;
    } else {
      std::copy_n(row, d, out + i * d);
    }
  }
}

void MixtureLaw::weighted_sum(SidedFunction function, Side side, const double* x, size_t n, double* out) const {
  const Scratch own(n);
  std::fill_n(out, n, 0.0);
  for_each_component([&](const Law& law, double weight) {
    (law.*function)(side, x, n, own.data());
    for (size_t i = 0; i < n; ++i) out[i] += weight * own[i];
  });
}

// Dividing by the same sum of weights makes the whole mass exactly 1.
void MixtureLaw::tail(Side side, const double* x, size_t n, double* out) const {
  weighted_sum(&Law::tail, side, x, n, out);
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (size_t i = 0; i < n; ++i) out[i] /= total;
}

void MixtureLaw::shortfall(Side side, const double* x, size_t n, double* out) const {
  weighted_sum(&Law::shortfall, side, x, n, out);
}

void MixtureLaw::far_log_tail(Side side, const double* x, size_t n, double* out) const {
  const Scratch own(n);
  std::fill_n(out, n, -kInf);
  for_each_component([&](const Law& law, double weight) {
    law.log_tail(side, x, n, own.data());
    for (size_t i = 0; i < n; ++i) out[i] = log_sum(out[i], std::log(weight) + own[i]);
  });
}

// The mixture's quantile lies between those of its components.
void MixtureLaw::bracket_by_components(Side side, const double* p, size_t n, double* low, double* high,
                                       double* guess) const {
  std::fill_n(low, n, kInf);
  std::fill_n(high, n, -kInf);
  for_each_component([&](const Law& law, double /*weight*/) {
    law.quantile(side, p, n, guess);
    for (size_t i = 0; i < n; ++i) low[i] = std::min(low[i], guess[i]);
    for (size_t i = 0; i < n; ++i) high[i] = std::max(high[i], guess[i]);
  });
  for (size_t i = 0; i < n; ++i) {
    const double way = side == Side::lower ? p[i] : 1 - p[i];
    guess[i] = std::isfinite(high[i] - low[i]) ? low[i] + way * (high[i] - low[i]) : std::clamp(0.0, low[i], high[i]);
  }
}

void MixtureLaw::quantile(Side side, const double* p, size_t n, double* out) const {
  ladder_.invert(*this, side, p, n, out, [this](auto... given) { bracket_by_components(given...); });
}

double MixtureLaw::arc_mass(double start, double end) const {
  double sum = 0;
  for_each_component([&](const Law& law, double weight) { sum += weight * law.arc_mass(start, end); });
  return std::min(sum, 1.0);
}

Resultant MixtureLaw::resultant() const {
  std::vector<std::pair<Resultant, double>> parts;
  for_each_component([&](const Law& law, double weight) { parts.emplace_back(law.resultant(), weight); });
  const Turn turn = parts[0].first.turn;
  const double radians = 2 * kPi / turn.period;
  const double pivot =
      std::ranges::max(parts, {}, [](const auto& part) { return part.first.length * part.second; }).first.direction;
  // Each part's offset from the pivot, or from the mean once that is known.
  const auto sum_over = [&](double from, auto function) {
    double sum = 0;
    for (const auto& [part, weight] : parts) {
      if (part.length > 0)
        sum += weight * part.length * function(std::remainder(part.direction - pivot, turn.period) * radians - from);
    }
    return sum;
  };
  const double sine = sum_over(0, [](double t) { return std::sin(t); });
  const double cosine = sum_over(0, [](double t) { return std::cos(t); });
  const double length = std::hypot(sine, cosine);
  if (length <= 8 * kEpsilon * sum_over(0, [](double /*t*/) { return 1.0; })) return {kNaN, 0, 1, turn};
  const double lean = std::atan2(sine, cosine);
  double variance = sum_over(lean, [](double t) { return 2 * square(std::sin(t / 2)); });
  for (const auto& [part, weight] : parts) variance += weight * part.variance;
  return {without_rounding_below(pivot + lean / radians, turn, length), std::min(length, 1.0), variance, turn};
}

std::vector<double> MixtureLaw::mean() const {
  std::vector<double> sum(space().dimension, 0.0);
  for_each_component([&](const Law& law, double weight) {
    kernels().add_multiple(weight, law.mean().data(), sum.size(), sum.data());
  });
  return sum;
}

std::vector<double> MixtureLaw::covariance() const {
  const size_t d = space().dimension;
  const std::vector<double> centre = mean();
  std::vector<double> sum(d * d, 0.0);
  for_each_component([&](const Law& law, double weight) {
    const std::vector<double> own = law.mean();
    const std::vector<double> within = law.covariance();
    for (size_t i = 0; i < d; ++i) {
      for (size_t j = 0; j < d; ++j)
        sum[i * d + j] += weight * (within[i * d + j] + (own[i] - centre[i]) * (own[j] - centre[j]));
    }
  });
  return sum;
}

std::vector<double> MixtureLaw::variances() const {
  const std::vector<double> centre = mean();
  std::vector<double> sum(centre.size(), 0.0);
  for_each_component([&](const Law& law, double weight) {
    const std::vector<double> own = law.mean();
    const std::vector<double> within = law.variances();
    for (size_t j = 0; j < sum.size(); ++j) sum[j] += weight * (within[j] + square(own[j] - centre[j]));
  });
  return sum;
}

// Without squares, which could overflow where the deviations do not.
std::vector<double> MixtureLaw::deviations() const {
  const std::vector<double> centre = mean();
  std::vector<double> total(centre.size(), 0.0);
  for_each_component([&](const Law& law, double weight) {
    const std::vector<double> own = law.mean();
    const std::vector<double> within = law.deviations();
    for (size_t j = 0; j < total.size(); ++j)
      total[j] = std::hypot(total[j], std::sqrt(weight) * std::hypot(within[j], own[j] - centre[j]));
  });
  for (size_t j = 0; j < total.size(); ++j) total[j] = std::isnan(centre[j]) ? kNaN : total[j];
  return total;
}

Distribution MixtureLaw::marginal(const Columns& columns) const {
  std::vector<Distribution> parts = components_;
  for (Distribution& part : parts) part = part.marginal(columns);
  return Mixture(parts, weights_);
}

Distribution MixtureLaw::conditional(const Columns& given, const std::vector<double>& values,
                                     const Columns& rest) const {
  const Mixture seen(marginal(given));
  const DataView row(values.data(), 1, values.size());
  if (!(seen.logpdf(row)[0] > -kInf)) fail("the given values have zero density under every component");
  std::vector<Distribution> parts = components_;
  for (Distribution& part : parts) part = part.law().conditional(given, values, rest);
  return Mixture(parts, seen.responsibilities(row));
}

Distribution MixtureLaw::on_turns(const Turns& turns) const {
  std::vector<Distribution> parts = components_;
  for (Distribution& part : parts) part = moved_to_turns(part, turns);
  return Mixture(parts, weights_);
}

}  // namespace bellmix
