#pragma once

// The way between a model and distributions.

#include <vector>

#include "bellmix/distribution.hpp"
#include "em/model.hpp"

namespace bellmix {

// Held parameters and weights come back as they were given. Both include the background.
std::vector<Distribution> components_of(const Model& model, bool is_table);
std::vector<double> weights_of(const Model& model);

// The part of a component that lies on a group's columns.
Distribution part_on(const Distribution& component, const Group& group);

// The components may leave out the background. Their weights serve to pool what they must share. Prepare afterwards.
void assign_components(Model& model, const std::vector<Distribution>& components, const std::vector<double>& weights);

// `start` with the components and weights of a model in another form, or on other rows.
Model converted(const Model& model, Model start, bool is_table);

}  // namespace bellmix
