#include "special/bessel.hpp"

#include <cmath>

#include "bellmix/special.hpp"
#include "kernels/kernels.hpp"
#include "special/gamma.hpp"
#include "support/elementwise.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

double order_of(double dim) {
  if (!(dim >= 2 && dim <= 1e15)) fail("dim must be at least 2 and at most 1e15, but is ", dim);
  return dim / 2;
}

// Calls function(parameter, values, out) on each run of values with one parameter.
template <class Function>
void by_runs(const DataView& parameters, const DataView& x, std::span<double> out, const Function& function) {
  constexpr size_t kPiece = 1024;
  if (parameters.rows() != x.rows()) fail("there are ", parameters.rows(), " orders for ", x.rows(), " values");
  check_output_size(out.size(), x.rows());
  parallel_for(divide_up(x.rows(), kPiece), 300 * real(x.rows()), [&](size_t piece) {
    const size_t last = std::min(x.rows(), (piece + 1) * kPiece);
    for (size_t first = piece * kPiece, end = 0; first < last; first = end) {
      for (end = first + 1; end < last && parameters(end) == parameters(first);) ++end;
      function(parameters(first), x.slice(first, end - first), out.subspan(first, end - first));
    }
  });
}

}  // namespace

BesselRatio mean_resultant(double kappa, double dim) {
  BesselRatio result{};
  kernels().bessel_ratio(&kappa, 1, order_of(dim), &result.ratio, &result.complement);
  return result;
}

double concentration(BesselRatio resultant, double dim) {
  double kappa = 0;
  kernels().bessel_ratio_inverse(&resultant.ratio, &resultant.complement, 1, order_of(dim), &kappa);
  return kappa;
}

void log_peaks_on_sphere(const double* kappa, size_t n, double dim, double* out) {
  kernels().log_bessel_i(kappa, n, dim / 2 - 1, dim == 2 ? 0 : log_gamma(dim / 2), true, out);
  for (size_t i = 0; i < n; ++i) out[i] = -dim / 2 * kLogTwoPi - out[i];
}

double log_peak_on_sphere(double kappa, double dim) {
  log_peaks_on_sphere(&kappa, 1, dim, &kappa);
  return kappa;
}

namespace special {

double bessel_ratio(double kappa, double dim) { return mean_resultant(kappa, dim).ratio; }

void bessel_ratio(const DataView& kappa, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(kappa, out, 15,
             [&](const double* x, size_t n, double* to) { kernels().bessel_ratio(x, n, order, to, nullptr); });
}

double bessel_ratio_inverse(double r, double dim) { return concentration({r, 1 - r}, dim); }

void bessel_ratio_inverse(const DataView& r, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(r, out, 60,
             [&](const double* x, size_t n, double* to) { kernels().bessel_ratio_inverse(x, nullptr, n, order, to); });
}

double log_bessel_i(double order, double x) {
  log_bessel_i(order, DataView::sequence(&x, 1), {&x, 1});
  return x;
}

void log_bessel_i(double order, const DataView& x, std::span<double> out) {
  if (!(order >= 0 && order <= 1e15)) fail("order must be at least 0 and at most 1e15, but is ", order);
  const double log_factorial = log_gamma(order + 1);
  map_values(x, out, 25, [&](const double* in, size_t n, double* to) {
    kernels().log_bessel_i(in, n, order, log_factorial, false, to);
  });
}

void bessel_ratio(const DataView& kappa, std::span<double> out, const DataView& dims) {
  by_runs(dims, kappa, out,
          [](double dim, const DataView& some, std::span<double> to) { bessel_ratio(some, to, dim); });
}

void bessel_ratio_inverse(const DataView& r, std::span<double> out, const DataView& dims) {
  by_runs(dims, r, out,
          [](double dim, const DataView& some, std::span<double> to) { bessel_ratio_inverse(some, to, dim); });
}

void log_bessel_i(const DataView& orders, const DataView& x, std::span<double> out) {
  by_runs(orders, x, out,
          [](double order, const DataView& some, std::span<double> to) { log_bessel_i(order, some, to); });
}

}  // namespace special
}  // namespace bellmix
