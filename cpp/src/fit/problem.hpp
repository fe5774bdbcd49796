#pragma once

#include <optional>
#include <vector>

#include "bellmix/fit.hpp"
#include "fit/dataset.hpp"
#include "fit/holds.hpp"

namespace bellmix {

// The model that a set of options asks for, and the way between it and distributions.
class Problem {
 public:
  Problem(const Dataset& data, size_t components, FitOptions options);

  const Dataset& data() const { return data_; }
  const FitOptions& options() const { return options_; }
  // At `init` if there is one. Otherwise every component covers all the data.
  const Model& start() const { return start_; }
  // Without the background.
  size_t components() const { return components_; }
  bool accelerates() const { return options_.accelerate && !options_.reg_covar; }

  // A model on the same columns with another number of components, no background, and nothing held but df.
  Model blank(size_t components) const;
  // The start with the components of `lead`. One that is left over gets no weight.
  Model extended(const Model& lead) const;
  // The same problem in another covariance form, and one of its models in this form.
  Problem in_form(CovarianceType form) const;
  Model adopted(const Problem& other, const Model& model) const;
  // Puts back what is held after components were copied in, and prepares the model.
  void restore_held(Model& model) const { holds_.restore(model); }

  std::vector<Distribution> components_of(const Model& model) const;
  std::vector<double> weights_of(const Model& model) const { return holds_.exact_weights(model.weights()); }
  void assign(Model& model, const std::vector<Distribution>& components) const;
  std::vector<size_t> redundant_columns(const Model& model) const;

 private:
  void check_init(const Mixture& init) const;
  void freeze(const Mixture& init);
  Distribution component_of(const Model& model, size_t k) const;
  void assign(Model& model, size_t k, const Distribution& component) const;

  const Dataset& data_;
  FitOptions options_;
  size_t components_;
  Model start_;
  Holds holds_;
};

}  // namespace bellmix
