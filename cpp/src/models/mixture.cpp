#include "bellmix/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bellmix/limits.hpp"
#include "em/scoring.hpp"
#include "models/calls.hpp"
#include "models/mixture_law.hpp"
#include "models/scorer.hpp"
#include "support/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

const MixtureLaw& mixture_law(const Mixture& mixture) { return static_cast<const MixtureLaw&>(mixture.law()); }

// Weights that sum to one up to rounding keep their bits. Those typed to six digits are rescaled.
std::vector<double> checked_weights(std::vector<double> weights, size_t components) {
  if (weights.size() != components) fail("there are ", weights.size(), " weights for ", components, " components");
  for (size_t k = 0; k < components; ++k) {
    if (!(weights[k] >= 0)) fail("weights must be at least 0, but weight ", k, " is ", weights[k]);
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(std::abs(sum - 1) < 1e-5)) fail("weights must sum to 1, but sum to ", sum);
  if (std::abs(sum - 1) > 4 * kEpsilon * real(components)) {
    for (double& weight : weights) weight /= sum;
  }
  return weights;
}

void check_same_space(const Distribution& first, const Distribution& other, size_t k) {
  if (other.dimension() != first.dimension() || other.is_multivariate() != first.is_multivariate()) {
    const auto shape = [](const Distribution& d) {
      return d.is_multivariate() ? "has " + std::to_string(d.dimension()) + " columns" : "is univariate";
    };
    fail("components must share a space, but component 0 ", shape(first), " and component ", k, " ", shape(other));
  }
  if (first.turn().has_value() != other.turn().has_value()) {
    fail("components must share a space, but only one of components 0 and ", k, " is circular");
  }
  const double period = first.turn().value_or(Turn{}).period;
  if (const double own = other.turn().value_or(Turn{}).period; own != period) {
    fail("components must share a period, but component 0 has ", period, " and component ", k, " has ", own);
  }
}

Distribution make_mixture(std::vector<Distribution> components, std::vector<double> weights) {
  if (components.empty()) fail("components must not be empty");
  if (components.size() > kMaxComponents)
    fail("there are ", components.size(), " components, and the limit is ", kMaxComponents);
  weights = checked_weights(std::move(weights), components.size());
  std::vector<std::string> names;
  for (size_t k = 0; k < components.size(); ++k) {
    Distribution& component = components[k];
    check_same_space(components[0], component, k);
    if (names.empty()) names = component.columns();
    if (!component.columns().empty() && component.columns() != names) {
      fail("components must share their columns, but component ", k, " has ", quoted_list(component.columns()),
           " after ", quoted_list(names));
    }
    if (const std::optional<Turn> turn = components[0].turn()) component = on_turn(component, *turn);
    component = component.with_columns({});
  }
  return Distribution(std::make_shared<MixtureLaw>(std::move(components), std::move(weights))).with_columns(names);
}

}  // namespace

Distribution on_turn(const Distribution& component, const Turn& turn) {
  if (component.turn().value_or(turn).low == turn.low) return component;
  if (component.kind() == "Mixture") {
    const Mixture mixture(component);
    std::vector<Distribution> inner = mixture.components();
    inner[0] = on_turn(inner[0], turn);
    return Mixture(inner, mixture.weights());
  }
  Parameters parameters = component.parameters();
  *std::ranges::find(parameters, "low", &Parameter::name) = {"low", turn.low};
  return Distribution::make(component.kind(), parameters);
}

Mixture::Mixture(std::vector<Distribution> components, std::vector<double> weights)
    : Distribution(make_mixture(std::move(components), std::move(weights))) {}

std::vector<Distribution> Mixture::components() const {
  std::vector<Distribution> named = mixture_law(*this).components();
  for (Distribution& component : named) component = component.with_columns(columns());
  return named;
}

const std::vector<double>& Mixture::weights() const { return mixture_law(*this).weights(); }

std::vector<double> Mixture::responsibilities(const DataView& x) const {
  std::vector<double> out(x.rows() * weights().size());
  responsibilities(x, out);
  return out;
}

void Mixture::responsibilities(const DataView& x, std::span<double> out) const {
  check_columns(*this, x);
  check_output_size(out.size(), x.rows() * weights().size());
  score_rows(scorer_of(law()), x, {.responsibilities = out.data()});
}

std::vector<std::int64_t> Mixture::predict(const DataView& x) const {
  std::vector<std::int64_t> out(x.rows());
  predict(x, out);
  return out;
}

void Mixture::predict(const DataView& x, std::span<std::int64_t> out) const {
  check_columns(*this, x);
  check_output_size(out.size(), x.rows());
  score_rows(scorer_of(law()), x, {.labels = out.data()});
}

void Mixture::rvs(std::span<double> out, std::span<std::int64_t> labels, std::uint64_t seed) const {
  check_output_size(out.size(), labels.size() * dimension());
  draw_in_pieces(*this, out, seed, [&](Stream stream, size_t first, size_t n) {
    mixture_law(*this).draw(stream, n, &out[first * dimension()], &labels[first]);
  });
}

}  // namespace bellmix
