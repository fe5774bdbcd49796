#pragma once

#include <map>
#include <vector>

#include "bellmix/fit.hpp"

namespace bellmix {

// A deviation for some columns, in the user's unit.
using Deviations = std::map<std::size_t, double>;

// The columns that a stream has shown to be constant so far. The model's deviations there only stand in for zero.
struct StandIns {
  Deviations kept;    // the batch is constant too: what stands in
  Deviations lifted;  // the batch varies: how far it lies from the constant
};

StandIns stand_ins_of(const OnlineFit& state, const DataView& batch, const FitOptions& options);

// A component with one column independent of the others, and with this deviation and location there.
Distribution with_column(const Distribution& component, std::size_t column, double deviation,
                         std::optional<double> loc = std::nullopt);

// The components with these columns independent of the others, and with these deviations times `factor`.
std::vector<Distribution> with_deviations(std::vector<Distribution> components, const Deviations& deviations,
                                          double factor = 1);

}  // namespace bellmix
