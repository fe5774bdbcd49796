#pragma once

#include <map>
#include <vector>

#include "em/model.hpp"

namespace bellmix {

// The held parameters of a fit, kept as they were given, since a model's coordinates round them.
class Holds {
 public:
  Holds() = default;
  // Holds what `fixed` and `df` ask for in the model, and prepares it.
  Holds(const FitOptions& options, size_t width, Model& model);

  // Assigns the held values again, and prepares the model.
  void restore(Model& model) const;
  Parameters exact_parameters(size_t term, size_t k, Parameters rounded) const;
  std::vector<double> exact_weights(std::vector<double> rounded) const;

 private:
  void hold_weight(const FitOptions& options, const Held& held, Model& model);
  void hold_parameter(const FitOptions& options, const Held& held, size_t width, Model& model);
  void hold(Model& model, size_t term, size_t k, const Parameter& value);

  // By term and component.
  std::multimap<std::pair<size_t, size_t>, Parameter> values_;
  std::map<size_t, double> weights_;
};

}  // namespace bellmix
