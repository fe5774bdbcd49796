#include "bellmix/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bellmix/families.hpp"
#include "bellmix/limits.hpp"
#include "contracts/scoring.hpp"
#include "distributions/calls.hpp"
#include "distributions/mixture_law.hpp"
#include "distributions/scorer.hpp"
#include "kernels/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

const MixtureLaw& mixture_law(const Mixture& mixture) { return static_cast<const MixtureLaw&>(mixture.law()); }

bool reaches_every_row(const Law& law, const DataView& x, Scores scores) {
  std::atomic<bool> unreached = false;
  scores.unreached = &unreached;
  score_rows(scorer_of(law), x, scores);
  return !unreached;
}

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

void check_same_shape(const Distribution& first, const Distribution& other, size_t k) {
  if (other.dimension() == first.dimension() && other.is_multivariate() == first.is_multivariate()) return;
  const auto shape = [](const Distribution& d) {
    return d.is_multivariate() ? "has " + std::to_string(d.dimension()) + " columns" : "is univariate";
  };
  fail("components must share a space, but component 0 ", shape(first), " and component ", k, " ", shape(other));
}

// A column is an angle if it is one in any component. A uniform first component still says where the turn starts.
Turns common_turns(const std::vector<Distribution>& components) {
  Turns turns(components[0].dimension());
  for (const Distribution& component : components) {
    const Space& space = component.law().space();
    for (size_t j = 0; space.has_angles() && j < turns.size(); ++j) {
      if (!turns[j]) turns[j] = space.turn_of(j);
    }
  }
  if (components[0].kind() != "Uniform") return turns;
  const std::vector<double> low = Uniform(components[0]).low();
  for (size_t j = 0; j < turns.size(); ++j) {
    if (turns[j]) turns[j].value().low = low[j];
  }
  return turns;
}

Distribution make_mixture(std::vector<Distribution> components, std::vector<double> weights) {
  if (components.empty()) fail("components must not be empty");
  if (components.size() > kMaxComponents)
    fail("there are ", components.size(), " components, and the limit is ", kMaxComponents);
  weights = checked_weights(std::move(weights), components.size());
  for (size_t k = 1; k < components.size(); ++k) check_same_shape(components[0], components[k], k);
  const Turns turns = common_turns(components);
  std::vector<std::string> names;
  for (size_t k = 0; k < components.size(); ++k) {
    Distribution& component = components[k];
    if (names.empty()) names = component.columns();
    if (!component.columns().empty() && component.columns() != names) {
      fail("components must share their columns, but component ", k, " has ", quoted_list(component.columns()),
           " after ", quoted_list(names));
    }
    component = moved_to_turns(component, turns).with_columns({});
  }
  return Distribution(std::make_shared<MixtureLaw>(std::move(components), std::move(weights))).with_columns(names);
}

}  // namespace

Distribution moved_to_turns(const Distribution& distribution, const Turns& turns) {
  const Law& law = distribution.law();
  const bool adapts = law.kind() == "Uniform" || law.space().depth > 0;
  bool moves = false;
  for (size_t j = 0; j < turns.size(); ++j) {
    if (!turns[j]) continue;
    const std::optional<Turn> own = law.space().turn_of(j);
    if (!own && !adapts) fail("components must share a space, but a ", law.kind(), " is not circular where another is");
    if (own && own->period != turns[j].value().period) {
      fail("components must share a period, but have ", turns[j].value().period, " and ", own->period);
    }
    moves = moves || !own || own->low != turns[j].value().low;
  }
  return moves ? law.on_turns(turns) : distribution;
}

Space nested(Space inner) {
  if (++inner.depth > kMaxNesting) fail("mixtures and products may be nested at most ", kMaxNesting, " deep");
  return inner;
}

Mixture::Mixture(std::vector<Distribution> components, std::vector<double> weights)
    : Distribution(make_mixture(std::move(components), std::move(weights))) {}

std::vector<Distribution> Mixture::components() const {
  std::vector<Distribution> named = mixture_law(*this).components();
  for (Distribution& component : named) component = component.with_columns(columns());
  return named;
}

const std::vector<double>& Mixture::weights() const { return mixture_law(*this).weights(); }

Mixture Mixture::sorted(size_t column) const {
  if (column >= dimension()) fail("there is no column ", column, ": this Mixture has ", dimension());
  const std::vector<Distribution> all = components();
  std::vector<double> places(all.size());
  for (size_t k = 0; k < all.size(); ++k) {
    const bool is_part = all[k].kind() == "Product";
    const Distribution law = is_part ? all[k].marginal({column}) : all[k];
    const bool by_mean = law.kind() == "Mixture" || law.kind() == "Bernoulli" || law.kind() == "ProjectedNormal";
    places[k] = law.kind() == "Uniform" ? kInf : (by_mean ? law.mean() : law.mode())[is_part ? 0 : column];
    if (std::isnan(places[k])) places[k] = std::numeric_limits<double>::max();
  }
  std::vector<size_t> order = first_indices(all.size());
  std::ranges::stable_sort(order, {}, [&](size_t k) { return places[k]; });
  return {picked(all, order), picked(weights(), order)};
}

std::vector<double> Mixture::responsibilities(const DataArgument& x) const {
  std::vector<double> out(x.rows() * weights().size());
  responsibilities(x, out);
  return out;
}

bool Mixture::responsibilities(const DataArgument& x, std::span<double> out) const {
  check_columns(*this, x);
  check_output_size(out.size(), x.rows() * weights().size());
  return reaches_every_row(law(), *Input(x, std::as_bytes(out)), {.responsibilities = out.data()});
}

std::vector<std::int64_t> Mixture::predict(const DataArgument& x) const {
  std::vector<std::int64_t> out(x.rows());
  predict(x, out);
  return out;
}

bool Mixture::predict(const DataArgument& x, std::span<std::int64_t> out) const {
  check_columns(*this, x);
  check_output_size(out.size(), x.rows());
  return reaches_every_row(law(), *Input(x, std::as_bytes(out)), {.labels = out.data()});
}

void Mixture::rvs(std::span<double> out, std::span<std::int64_t> labels, std::uint64_t seed) const {
  check_output_size(out.size(), labels.size() * dimension());
  draw_in_pieces(*this, out, seed, [&](Stream stream, size_t first, size_t n) {
    mixture_law(*this).draw(stream, n, &out[first * dimension()], &labels[first]);
  });
}

}  // namespace bellmix
