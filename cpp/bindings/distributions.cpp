#include "bindings.hpp"

namespace bellmix::python {
namespace {

void bind_mixture_methods(py::class_<Distribution>& type) {
  type.def_static("mixture",
                  [](std::vector<Distribution> components, std::vector<double> weights) -> Distribution {
                    return Mixture(std::move(components), std::move(weights));
                  })
      .def("components", [](const Distribution& self) { return Mixture(self).components(); })
      .def("responsibilities",
           [](const Distribution& self, const py::array& array) {
             const Mixture mixture(self);
             const DataView x = view_of(array);
             return filled({x.rows(), mixture.weights().size()}, [&](auto out) { mixture.responsibilities(x, out); });
           })
      .def("predict",
           [](const Distribution& self, const py::array& array) {
             const DataView x = view_of(array);
             return filled<std::int64_t>({x.rows()}, [&](auto out) { Mixture(self).predict(x, out); });
           })
      .def("labelled_rvs", [](const Distribution& self, std::size_t count, std::uint64_t seed) {
        py::array_t<std::int64_t> labels(std::vector{count});
        const std::span to(labels.mutable_data(), count);
        return py::make_tuple(filled({count, self.dimension()}, [&](auto out) { Mixture(self).rvs(out, to, seed); }),
                              labels);
      });
}

}  // namespace

void bind_distributions(py::module_& module) {
  py::class_<Distribution> type(module, "Distribution");
  type.def_static("make", [](std::string_view kind,
                             const py::dict& values) { return Distribution::make(kind, parameters_from(values)); })
      .def("kind", &Distribution::kind)
      .def("parameters", [](const Distribution& self) { return dict_of(self.parameters()); })
      .def("dimension", &Distribution::dimension)
      .def("is_multivariate", &Distribution::is_multivariate)
      .def("turn",
           [](const Distribution& self) -> py::object {
             const std::optional<Turn> turn = self.turn();
             return turn ? py::object(py::make_tuple(turn->period, turn->low)) : py::none();
           })
      .def("columns", &Distribution::columns)
      .def("with_columns", &Distribution::with_columns)
      // The function comes as its number, which costs a scalar call far less than an enum would.
      .def("at", [](const Distribution& self, std::uint8_t function,
                    double x) { return self.evaluate(Function{function}, x); })
      .def("evaluate",
           [](const Distribution& self, std::uint8_t function, const py::array& array) {
             const DataView x = view_of(array);
             return filled({x.rows()}, [&](auto out) { self.evaluate(Function{function}, x, out); });
           })
      .def("rvs", [](const Distribution& self, std::size_t count, std::uint64_t seed) {
        return filled({count, self.dimension()}, [&](auto out) { self.rvs(out, seed); });
      });
  bind_mixture_methods(type);
  module.attr("PDF") = static_cast<int>(Function::pdf);
  module.attr("LOGPDF") = static_cast<int>(Function::logpdf);
}

}  // namespace bellmix::python
