#pragma once

#include <cstdint>
#include <vector>

#include "families/law.hpp"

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

 private:
  std::vector<Distribution> components_;
  std::vector<double> weights_;
  std::vector<double> cumulative_weights_;
};

}  // namespace bellmix
