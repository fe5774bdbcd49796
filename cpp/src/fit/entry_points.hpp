#pragma once

// The fits, for rows that may be anywhere.

#include "bellmix/select.hpp"
#include "em/source.hpp"

namespace bellmix {

MixtureFit fit_source(Source& source, size_t n_components, const FitOptions& options);
DistributionFit fit_distribution_on_source(std::string_view kind, Source& source, const Parameters& given,
                                           std::vector<std::string> columns);
Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options);

}  // namespace bellmix
