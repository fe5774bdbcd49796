#pragma once

#include <utility>
#include <vector>

#include "bellmix/fit.hpp"
#include "fit/dataset.hpp"

namespace bellmix {

// The model that a set of options asks for, and the way between it and distributions.
class Problem {
 public:
  Problem(const Dataset& data, size_t components, FitOptions options);

  const Dataset& data() const { return data_; }
  const FitOptions& options() const { return options_; }
  // At `init` if there is one. Otherwise every component covers all the data.
  const Model& start() const { return start_; }

  size_t components() const { return components_; }
  bool accelerates() const { return options_.accelerate && !options_.reg_covar; }
  // A model on the same columns with another number of components, which holds nothing but df.
  Model blank(size_t components) const;
  // The start with the components of `lead`. One that is left over gets no weight.
  Model extended(const Model& lead) const;
  // The same problem in another covariance form, and one of its models in this form.
  Problem in_form(CovarianceType form) const;
  Model adopted(const Problem& other, const Model& model) const;
  // Puts back what is held after components were copied in, and prepares the model.
  void restore_held(Model& model) const;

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
  FitOptions options_;
  size_t components_;
  Model start_;
  std::vector<HeldValue> held_;  // as given, since coordinates round them
};

}  // namespace bellmix
