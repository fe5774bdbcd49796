#pragma once

#include <map>
#include <vector>

#include "contracts/group.hpp"

namespace bellmix {

// A parameter's value as it was given, since a model's coordinates round it.
struct HeldParameter {
  static constexpr size_t kEveryComponent = SIZE_MAX;

  size_t group;
  size_t component;
  Parameter value;

  bool applies_to(size_t k) const { return component == k || component == kEveryComponent; }
};

// What a model is, apart from its coordinates. It is translated once from a fit's options, the search derives others
// from it, and partitions receive it.
struct Specification {
  size_t components = 1;             // without the background
  std::vector<GroupPointer> groups;  // which divide the columns between them
  GroupPointer background = nullptr;
  std::vector<HeldParameter> held = {};
  std::map<size_t, double> held_weights = {};
  bool holds_all = false;    // every parameter but the weights stays where the coordinates put it
  bool is_labelled = false;  // rows with a label stay in that component
  // Under Objective::variational.
  struct {
    WeightPrior kind = WeightPrior::dirichlet_process;
    double concentration = 1;
  } weight_prior = {};

  // Whether any one component was told apart from the others.
  bool singles_out_components() const { return is_labelled || holds_for_one(); }
  bool holds_for_one() const;
  // With no background or labels, and only what is held in every component.
  Specification with_components(size_t count) const;
  // With no shrinkage.
  Specification with_objective(Objective objective) const;
  Objective objective() const { return groups[0]->settings.objective; }
  const ColumnProfile& profile(size_t column) const;
};

}  // namespace bellmix
