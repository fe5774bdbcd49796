#pragma once

#include <optional>

#include "bellmix/distribution.hpp"

namespace bellmix {

// The Gaussian with the mean and covariance of the rows, from one pass. It gives nothing for rows that need the checks
// and floors of a full fit: gaps, infinities, extreme scales, or columns that are nearly constant or collinear.
std::optional<Distribution> closed_form_gaussian(const DataView& x, bool multivariate, const Circle& circle);

}  // namespace bellmix
