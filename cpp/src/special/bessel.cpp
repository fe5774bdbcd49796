#include "special/bessel.hpp"

#include <cmath>

#include "bellmix/special.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/kernels.hpp"
#include "special/gamma.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

double order_of(double dim) {
  if (!(dim >= 2 && dim <= 1e15)) fail("dim must be at least 2 and at most 1e15, but is ", dim);
  return dim / 2;
}

double checked_order(double order) {
  if (!(order >= 0 && order <= 1e15)) fail("order must be at least 0 and at most 1e15, but is ", order);
  return order;
}

// Calls function(values, count, orders, results) on pieces of x, where `order` turns each parameter into an order.
template <class Function>
void map_with_orders(const DataView& x, const DataView& parameters, double (*order)(double), std::span<double> out,
                     double cycles_each, const Function& function) {
  if (parameters.rows() != x.rows()) fail("there are ", parameters.rows(), " orders for ", x.rows(), " values");
  const Input input(parameters, std::as_bytes(out), true);
  map_values(x, out, cycles_each, [&](const double* values, size_t n, double* to) {
    const Scratch orders(n);
    const DataView own = input->slice(static_cast<size_t>(to - out.data()), n);
    for (size_t i = 0; i < n; ++i) orders[i] = order(own(i));
    function(values, n, Each{orders.data(), false}, to);
  });
}

}  // namespace

BesselRatio mean_resultant(double kappa, double dim) {
  BesselRatio result{};
  const double order = order_of(dim);
  kernels().bessel_ratio(&kappa, 1, {&order}, &result.ratio, &result.complement);
  return result;
}

void log_peaks_on_sphere(const double* kappa, size_t n, double dim, double* out) {
  const double order = dim / 2 - 1;
  const double log_factorial = order == 0 ? 0 : log_gamma(order + 1);
  kernels().log_bessel_i(kappa, n, {&order}, {&log_factorial}, true, out);
  for (size_t i = 0; i < n; ++i) out[i] = -dim / 2 * kLogTwoPi - out[i];
}

double log_peak_on_sphere(double kappa, double dim) {
  log_peaks_on_sphere(&kappa, 1, dim, &kappa);
  return kappa;
}

namespace special {

double bessel_ratio(double kappa, double dim) { return mean_resultant(kappa, dim).ratio; }

void bessel_ratio(const DataArgument& kappa, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(kappa, out, 15,
             [&](const double* x, size_t n, double* to) { kernels().bessel_ratio(x, n, {&order}, to, nullptr); });
}

double bessel_ratio_inverse(double r, double dim) {
  const double order = order_of(dim);
  kernels().bessel_ratio_inverse(&r, nullptr, 1, {&order}, &r);
  return r;
}

void bessel_ratio_inverse(const DataArgument& r, std::span<double> out, double dim) {
  const double order = order_of(dim);
  map_values(r, out, 60, [&](const double* x, size_t n, double* to) {
    kernels().bessel_ratio_inverse(x, nullptr, n, {&order}, to);
  });
}

double log_bessel_i(double order, double x) {
  log_bessel_i(order, DataView::sequence(&x, 1), {&x, 1});
  return x;
}

void log_bessel_i(double order, const DataArgument& x, std::span<double> out) {
  const double log_factorial = log_gamma(checked_order(order) + 1);
  map_values(x, out, 25, [&](const double* in, size_t n, double* to) {
    kernels().log_bessel_i(in, n, {&order}, {&log_factorial}, false, to);
  });
}

void bessel_ratio(const DataArgument& kappa, std::span<double> out, const DataArgument& dims) {
  map_with_orders(kappa, dims, order_of, out, 25, [](const double* x, size_t n, Each orders, double* to) {
    kernels().bessel_ratio(x, n, orders, to, nullptr);
  });
}

void bessel_ratio_inverse(const DataArgument& r, std::span<double> out, const DataArgument& dims) {
  map_with_orders(r, dims, order_of, out, 70, [](const double* x, size_t n, Each orders, double* to) {
    kernels().bessel_ratio_inverse(x, nullptr, n, orders, to);
  });
}

void log_bessel_i(const DataArgument& orders, const DataArgument& x, std::span<double> out) {
  map_with_orders(x, orders, checked_order, out, 100, [](const double* in, size_t n, Each own, double* to) {
    const Scratch log_factorials(n);
    for (size_t i = 0; i < n; ++i) {
      const bool repeats = i > 0 && own.values[i] == own.values[i - 1];
      log_factorials[i] = repeats ? log_factorials[i - 1] : log_gamma(own.values[i] + 1);
    }
    kernels().log_bessel_i(in, n, own, {log_factorials.data(), false}, false, to);
  });
}

}  // namespace special
}  // namespace bellmix
