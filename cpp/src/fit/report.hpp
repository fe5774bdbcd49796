#pragma once

#include "fit/solve.hpp"

namespace bellmix {

MixtureFit report(const Dataset& data, const FitOptions& options, const Solution& solution);

}  // namespace bellmix
