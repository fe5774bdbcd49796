#pragma once

// Starts for a fit in which some rows have a known component.

#include "search/trial.hpp"

namespace bellmix {

// The M-step of the labelled rows alone. A component without any covers them all.
Model start_from_labels(Model start, const Sample& sample);

// The same components, in the order that agrees best with the labels. A start knows nothing of their numbers.
Model matched_to_labels(Model model, const Sample& sample);

}  // namespace bellmix
