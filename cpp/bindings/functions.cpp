#include "bindings.hpp"

namespace bellmix::python {
namespace {

// `function` takes (value, parameter) for one number, and (values, out, parameter) for many.
template <class Function>
void bind_special(py::module_& module, const char* name, Function function) {
  module.def(
      name, [function](double x, double parameter) { return function(x, parameter); }, py::arg().noconvert(),
      py::arg());
  module.def(
      name,
      [function](const py::array& array, double parameter) {
        const DataView x = view_of(array);
        return filled({x.rows()}, [&](std::span<double> out) { function(x, out, parameter); });
      },
      py::arg(), py::arg().noconvert());
  module.def(name, [function](const py::array& array, const py::array& parameter_array) {
    const DataView x = view_of(array);
    const DataView parameters = view_of(parameter_array);
    return filled({x.rows()}, [&](std::span<double> out) { function(x, out, parameters); });
  });
}

struct LogBesselI {
  double operator()(double x, double order) const { return special::log_bessel_i(order, x); }
  template <class Order>
  void operator()(const DataView& x, std::span<double> out, const Order& order) const {
    special::log_bessel_i(order, x, out);
  }
};

}  // namespace

void bind_functions(py::module_& module) {
  bind_special(module, "bessel_ratio", [](const auto&... given) { return special::bessel_ratio(given...); });
  bind_special(module, "bessel_ratio_inverse",
               [](const auto&... given) { return special::bessel_ratio_inverse(given...); });
  bind_special(module, "log_bessel_i", LogBesselI());

  const auto bind_student = [&](const char* name, auto function) {
    module.def(name, [function](const py::array& x, const py::array& df, const py::array& loc, const py::array& scale) {
      const std::array views = {view_of(x), view_of(df), view_of(loc), view_of(scale)};
      return filled({views[0].rows()},
                    [&](std::span<double> out) { function(views[0], out, views[1], views[2], views[3]); });
    });
  };
  bind_student("t_logpdf", special::t_logpdf);
  bind_student("t_cdf", special::t_cdf);
  bind_student("t_ppf", special::t_ppf);
  module.def("von_mises_logpdf",
             [](const py::array& x, const py::array& kappa, const py::array& loc, std::optional<double> period) {
               const std::array views = {view_of(x), view_of(kappa), view_of(loc)};
               return filled({views[0].rows()}, [&](std::span<double> out) {
                 special::von_mises_logpdf(views[0], out, views[1], views[2], period.value_or(Turn{}.period));
               });
             });

  // `field` counts direction, length, variance and deviation from 0.
  module.def("resultants", [](const py::array& array, const py::dict& turn,
                              const std::optional<py::array>& weight_array, std::size_t field) {
    const DataView angles = view_of(array);
    const Circle circle = circle_from(turn);
    const std::optional<DataView> weights = optional_view(weight_array);
    return filled({angles.columns()}, [&](std::span<double> out) {
      std::ranges::transform(resultants(angles, circle, weights), out.begin(), [field](const Resultant& found) {
        return field == 3 ? found.deviation() : std::array{found.direction, found.length, found.variance}.at(field);
      });
    });
  });
  module.def("circular_histogram",
             [](const py::array& array, std::size_t bins, const py::dict& turn, const std::optional<py::array>& weights,
                bool density, bool centered, std::optional<double> resolution) {
               const DataView angles = view_of(array);
               const HistogramOptions options{circle_from(turn), optional_view(weights), density, centered, resolution};
               const Histogram histogram = released([&] { return circular_histogram(angles, bins, options); });
               return py::make_tuple(array_of(histogram.counts), array_of(histogram.edges));
             });
}

}  // namespace bellmix::python
