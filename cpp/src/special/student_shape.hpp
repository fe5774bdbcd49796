#pragma once

#include "kernels/kernels.hpp"

namespace bellmix {

// What the kernels need for the tails and quantiles of one t law.
StudentShape student_shape(double df, double loc, double scale);

}  // namespace bellmix
