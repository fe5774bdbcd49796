#pragma once

/// Modified Bessel functions of the first kind, in the forms that circular and spherical laws need.
/// None of them forms I itself, which overflows near 714.

#include <span>

#include "bellmix/data.hpp"

namespace bellmix::special {

/// I(dim / 2, kappa) / I(dim / 2 - 1, kappa), for dim >= 2: the mean resultant length of a von Mises-Fisher law.
double bessel_ratio(double kappa, double dim = 2);
void bessel_ratio(const DataView& kappa, std::span<double> out, double dim = 2);
void bessel_ratio(const DataView& kappa, std::span<double> out, const DataView& dims);

/// The kappa that has ratio r. It maps 0 to 0, 1 to infinity, and anything outside to NaN.
double bessel_ratio_inverse(double r, double dim = 2);
void bessel_ratio_inverse(const DataView& r, std::span<double> out, double dim = 2);
void bessel_ratio_inverse(const DataView& r, std::span<double> out, const DataView& dims);

/// log I(order, x), for order >= 0 and x >= 0.
double log_bessel_i(double order, double x);
void log_bessel_i(double order, const DataView& x, std::span<double> out);
void log_bessel_i(const DataView& orders, const DataView& x, std::span<double> out);

}  // namespace bellmix::special
