#pragma once

#include <vector>

#include "bellmix/fit.hpp"
#include "em/dataset.hpp"

namespace bellmix {

// The value that most of a component's rows have in a column.
struct CommonestValue {
  double value = kNaN;
  double share = 0;         // of its rows
  double other_rows = 0;    // their summed responsibility
  double other_spread = 0;  // their root mean square distance from the value
  double other_loss = 0;    // the log-likelihood that each of those would lose without this component
};

CommonestValue commonest_value(const Sample& sample, const Model& model, size_t k, size_t column);

// Where a component at an optimum of the score is only a point mass and its blur.
std::vector<PointMass> masses_to_pin(const Dataset& data, const Model& scored, const Statistics& statistics);

// Where a component of a finished fit has no spread left.
std::vector<PointMass> point_masses_of(const Dataset& data, const Model& model, const Statistics& statistics);

}  // namespace bellmix
