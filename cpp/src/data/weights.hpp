#pragma once

// How many rows some weights stand for.

#include <optional>

#include "bellmix/options.hpp"
#include "data/sample.hpp"
#include "data/summary.hpp"

namespace bellmix {

struct WeightReading {
  double n_samples;  // for the likelihood and the criteria
  double evidence;   // what the prior weighs against
  bool are_copies;   // a heavy row is a tie
  // Why n_samples may not be what the caller meant, or null.
  const char* doubt = nullptr;

  // Refuses weights that are in doubt. `what_depends` begins the message.
  void require_certain(const char* what_depends) const;
};

// `glance` has the weights in any unit.
WeightReading read_weights(const Summary::Counts& counts, const Sample& glance, std::optional<WeightType> type);

}  // namespace bellmix
