#pragma once

#include <functional>
#include <vector>

#include "em/dataset.hpp"

namespace bellmix {

// What questions of chance are judged on. A repeated row is no new evidence, so `count_distinct` gathers statistics and
// removal costs with each distinct row counted once. `copies` counts them all, whatever the scale of the weights.
struct Evidence {
  std::function<void(const Model&, Statistics&)> count_distinct;
  double copies;
  const Sample* glance;
  double lightest;  // the weight of a row
};

// The sample must outlive it.
Evidence evidence_of(const Sample& sample);
Evidence evidence_of(const Dataset& data);

// Whether a component has shrunk onto tied values or lost all its rows. It is cheap enough for every iteration.
// Under the score, only an empty one can.
bool has_degenerated(const Model& model, const Statistics& statistics, const Evidence& evidence);

// Those components, copies of one another, and the ones that owe their likelihood to a few rows that lie close or flat
// by chance. It costs a pass, but only if a small component is thin.
std::vector<size_t> collapsed_components(const Model& model, const Statistics& statistics, const Evidence& evidence);

}  // namespace bellmix
