#pragma once

#include <utility>
#include <vector>

#include "bellmix/fit.hpp"
#include "fit/dataset.hpp"

namespace bellmix {

// The model that a set of options asks for, and the way between it and distributions.
class Problem {
 public:
  Problem(const Dataset& data, size_t components, const FitOptions& options);

  const Dataset& data() const { return data_; }
  const FitOptions& options() const { return options_; }
  // At `init` if there is one. Otherwise every component covers all the data.
  const Model& start() const { return start_; }

  // Holds a parameter of one component at a value.
  void hold(size_t k, const Parameter& value);

  std::vector<Distribution> components_of(const Model& model) const;
  void assign(Model& model, size_t k, const Distribution& component) const;
  std::vector<size_t> redundant_columns(const Model& model) const;

 private:
  void add_groups(size_t components);
  void apply_init(const Mixture& init);

  struct HeldValue {
    size_t term;
    size_t component;
    Parameter value;
  };

  const Dataset& data_;
  const FitOptions& options_;
  Model start_;
  std::vector<HeldValue> held_;  // as given, since coordinates round them
};

}  // namespace bellmix
