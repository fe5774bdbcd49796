#pragma once

#include <cstdint>
#include <vector>

#include "contracts/law.hpp"
#include "distributions/quantile_ladder.hpp"

namespace bellmix {

class MixtureLaw final : public Law {
 public:
  // The arguments are already checked, and circular components share a turn.
  MixtureLaw(std::vector<Distribution> components, std::vector<double> weights);

  const std::vector<Distribution>& components() const { return components_; }
  const std::vector<double>& weights() const { return weights_; }

  std::string_view kind() const override { return "Mixture"; }
  Parameters parameters() const override { return {{"weights", weights_}}; }
  void log_density(const double* x, size_t n, double* out) const override;
  void draw(Stream stream, size_t n, double* out) const override;
  // `labels` receives the component of each draw.
  void draw(Stream stream, size_t n, double* out, std::int64_t* labels) const;

  void tail(Side side, const double* x, size_t n, double* out) const override;
  void quantile(Side side, const double* p, size_t n, double* out) const override;
  void shortfall(Side side, const double* x, size_t n, double* out) const override;
  double arc_mass(double start, double end) const override;
  Resultant resultant() const override;
  std::vector<double> mean() const override;
  std::vector<double> covariance() const override;
  std::vector<double> variances() const override;
  std::vector<double> deviations() const override;

  Distribution marginal(const Columns& columns) const override;
  Distribution conditional(const Columns& given, const std::vector<double>& values, const Columns& rest) const override;
  Distribution on_turns(const Turns& turns) const override;

 private:
  using SidedFunction = void (Law::*)(Side, const double*, size_t, double*) const;
  void weighted_sum(SidedFunction function, Side side, const double* x, size_t n, double* out) const;
  void far_log_tail(Side side, const double* x, size_t n, double* out) const override;
  void bracket_by_components(Side side, const double* p, size_t n, double* low, double* high, double* guess) const;
  // Calls visit(law, weight) for the components that have weight.
  template <class Visit>
  void for_each_component(const Visit& visit) const {
    for (size_t k = 0; k < components_.size(); ++k) {
      if (k % 16 == 15 || space().dimension > 100) checkpoint();
      if (weights_[k] > 0) visit(components_[k].law(), weights_[k]);
    }
  }

  std::vector<Distribution> components_;
  std::vector<double> weights_;
  std::vector<double> cumulative_weights_;  // before each component
  QuantileLadder ladder_;
};

}  // namespace bellmix
