#pragma once

#include "bellmix/options.hpp"
#include "em/model.hpp"

namespace bellmix {

// The specification of a prepared model, with what `fixed` and `df` ask to hold. `width` is that of the data.
Specification with_holds(const Model& model, const FitOptions& options, size_t width);

}  // namespace bellmix
