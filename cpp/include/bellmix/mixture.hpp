#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bellmix/distribution.hpp"

namespace bellmix {

/// The density sum over k of weights[k] density[k](x), for components over one space, of any mix of classes.
/// Circular components share a period, and the mixture takes the first one's `low`.
class Mixture : public Distribution {
 public:
  /// Throws std::invalid_argument unless the weights are at least 0 and sum to 1 within 1e-5, and the components share
  /// their columns, names and periods. limits.hpp bounds their number and nesting.
  Mixture(std::vector<Distribution> components, std::vector<double> weights);
  explicit Mixture(Distribution other) : Distribution(std::move(other), "Mixture") {}

  std::vector<Distribution> components() const;
  const std::vector<double>& weights() const;

  /// The same mixture, with its components by rising location in one column. A mixture or a Bernoulli law counts by its
  /// mean, and uniform ones come last. Throws std::invalid_argument if there is no such column.
  Mixture sorted(std::size_t column = 0) const;

  /// weights[k] density[k](x) / density(x) for each component, row after row. A row that tells nothing gets the
  /// weights.
  std::vector<double> responsibilities(const DataArgument& x) const;
  /// This and predict return whether every row has some density. One that does not is infinite, or outside every box.
  bool responsibilities(const DataArgument& x, std::span<double> out) const;

  /// The likeliest component of each row.
  std::vector<std::int64_t> predict(const DataArgument& x) const;
  bool predict(const DataArgument& x, std::span<std::int64_t> out) const;

  using Distribution::rvs;
  /// The same draws as rvs(out, seed), with the component that each came from.
  void rvs(std::span<double> out, std::span<std::int64_t> labels, std::uint64_t seed) const;
};

}  // namespace bellmix
