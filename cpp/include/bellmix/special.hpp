#pragma once

/// Modified Bessel functions of the first kind, and laws whose parameters differ by row.
/// None of the former forms I itself, which overflows near 714.
///
/// A dim or order outside its range, or over 1e15, throws std::invalid_argument, as do views and `out` of different
/// lengths. A value outside its range gives NaN.

#include <numbers>
#include <span>

#include "bellmix/data.hpp"

namespace bellmix::special {

/// I(dim / 2, kappa) / I(dim / 2 - 1, kappa), for dim >= 2: the mean resultant length of a von Mises-Fisher law.
double bessel_ratio(double kappa, double dim = 2);
void bessel_ratio(const DataArgument& kappa, std::span<double> out, double dim = 2);
void bessel_ratio(const DataArgument& kappa, std::span<double> out, const DataArgument& dims);

/// The kappa that has ratio r. It maps 0 to 0, 1 to infinity, and anything outside to NaN.
double bessel_ratio_inverse(double r, double dim = 2);
void bessel_ratio_inverse(const DataArgument& r, std::span<double> out, double dim = 2);
void bessel_ratio_inverse(const DataArgument& r, std::span<double> out, const DataArgument& dims);

/// log I(order, x), for order >= 0 and x >= 0.
double log_bessel_i(double order, double x);
void log_bessel_i(double order, const DataArgument& x, std::span<double> out);
void log_bessel_i(const DataArgument& orders, const DataArgument& x, std::span<double> out);

/// Those of StudentT and VonMises. Each parameter has one value, or one for each row. NaN gives NaN, and any other
/// value that the class would refuse throws std::invalid_argument. So does an infinite kappa.
void t_logpdf(const DataArgument& x, std::span<double> out, const DataArgument& df, const DataArgument& loc,
              const DataArgument& scale);
void t_cdf(const DataArgument& x, std::span<double> out, const DataArgument& df, const DataArgument& loc,
           const DataArgument& scale);
void t_ppf(const DataArgument& p, std::span<double> out, const DataArgument& df, const DataArgument& loc,
           const DataArgument& scale);
void von_mises_logpdf(const DataArgument& x, std::span<double> out, const DataArgument& kappa, const DataArgument& loc,
                      double period = 2 * std::numbers::pi);

}  // namespace bellmix::special
