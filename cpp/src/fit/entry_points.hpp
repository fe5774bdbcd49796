#pragma once

// fit_mixture and select_mixture, for rows that may be anywhere.

#include "bellmix/select.hpp"
#include "em/source.hpp"

namespace bellmix {

MixtureFit fit_source(Source& source, size_t n_components, const FitOptions& options);
Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options);

}  // namespace bellmix
