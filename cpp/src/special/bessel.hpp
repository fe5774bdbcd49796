#pragma once

#include <cstddef>

namespace bellmix {

struct BesselRatio {
  double ratio;
  double complement;  // 1 - ratio, to full relative accuracy
};

BesselRatio mean_resultant(double kappa, double dim);

// The log-density of a von Mises-Fisher law at its mode, on the surface of the unit sphere in `dim` dimensions.
double log_peak_on_sphere(double kappa, double dim);
void log_peaks_on_sphere(const double* kappa, std::size_t n, double dim, double* out);

}  // namespace bellmix
