#pragma once

#include <vector>

#include "fit/dataset.hpp"

namespace bellmix {

// Divides the columns between families: one group for each angle, and one for all the rest, which comes first.
std::vector<Group> groups_for(const Dataset& data, size_t components, const FitOptions& options);

// A uniform group over the columns of the others.
Group background_for(const Dataset& data, const std::vector<Group>& groups);

}  // namespace bellmix
