#include "bindings.hpp"

namespace bellmix::python {
namespace {

// A method that runs without the GIL. pybind11 converts its arguments before, and its result after.
template <class Result, class... Arguments>
auto without_gil(Result (Distribution::*method)(Arguments...) const) {
  return [method](const Distribution& self, Arguments... arguments) {
    return released([&] { return (self.*method)(arguments...); });
  };
}

void bind_summaries(py::class_<Distribution>& type) {
  const auto as_array = [&](const char* name, auto method) {
    type.def(name, [method](const Distribution& self) {
      return array_of(released([&] { return std::invoke(method, self); }));
    });
  };
  as_array("mean", &Distribution::mean);
  as_array("variance", &Distribution::variance);
  as_array("standard_deviation", &Distribution::standard_deviation);
  as_array("covariance", &Distribution::covariance);
  as_array("mode", &Distribution::mode);
  as_array("whitener", [](const Distribution& self) { return MultivariateNormal(self).whitener(); });
  as_array("precision", [](const Distribution& self) {
    return self.kind() == "MultivariateT" ? MultivariateT(self).precision() : MultivariateNormal(self).precision();
  });
  type.def("entropy", without_gil(&Distribution::entropy))
      .def("interval",
           [](const Distribution& self, const py::array& array) {
             const DataView confidence = view_of(array);
             const std::size_t n = confidence.rows();
             return filled({2, n}, [&](auto out) { self.interval(confidence, out.first(n), out.last(n)); });
           })
      .def("arc_probability",
           [](const Distribution& self, const py::array& starts, const py::array& ends) {
             const DataView from = view_of(starts);
             const DataView to = view_of(ends);
             return filled({from.rows()}, [&](auto out) { self.arc_probability(from, to, out); });
           })
      .def_static("from_gamma",
                  [](double loc, double a, double b) -> Distribution { return StudentT::from_gamma(loc, a, b); })
      .def_static("from_gaussian",
                  [](const std::vector<double>& loc, double sigma, const py::dict& circle) -> Distribution {
                    return VonMises::from_gaussian(loc, sigma, circle_from(circle));
                  });
}

void bind_questions(py::class_<Distribution>& type) {
  const auto by_row = [&](const char* name,
                          void (Distribution::*method)(const DataArgument&, std::span<double>) const) {
    type.def(name, [method](const Distribution& self, const py::array& array) {
      const DataView x = view_of(array);
      return filled({x.rows()}, [&](auto out) { (self.*method)(x, out); });
    });
  };
  by_row("squared_mahalanobis", &Distribution::squared_mahalanobis);
  by_row("outlier_pvalue", &Distribution::outlier_pvalue);
  using Parts = std::vector<std::pair<std::vector<std::size_t>, Distribution>>;
  type.def("marginal", without_gil(&Distribution::marginal))
      .def("conditional", without_gil(&Distribution::conditional))
      .def("project", without_gil(&Distribution::project))
      .def("impute",
           [](const Distribution& self, const py::array& array) {
             const DataView x = view_of(array);
             return filled({x.rows(), self.dimension()}, [&](auto out) { self.impute(x, out); });
           })
      .def_static("product",
                  [](const Parts& given) -> Distribution {
                    std::vector<Product::Part> parts;
                    for (const auto& [columns, distribution] : given) parts.push_back({columns, distribution});
                    return released([&] { return Product(parts); });
                  })
      .def("parts", [](const Distribution& self) {
        Parts parts;
        for (const auto& [columns, distribution] : Product(self).parts()) parts.emplace_back(columns, distribution);
        return parts;
      });
}

void bind_mixture_methods(py::class_<Distribution>& type) {
  type.def_static("mixture",
                  [](std::vector<Distribution> components, std::vector<double> weights) -> Distribution {
                    return released([&] { return Mixture(std::move(components), std::move(weights)); });
                  })
      .def("components", [](const Distribution& self) { return Mixture(self).components(); })
      .def("sorted",
           [](const Distribution& self, std::size_t column) -> Distribution {
             return released([&] { return Mixture(self).sorted(column); });
           })
      .def("responsibilities",
           [](const Distribution& self, const py::array& array) {
             const Mixture mixture(self);
             const DataView x = view_of(array);
             bool reached = true;
             const auto shares = filled({x.rows(), mixture.weights().size()},
                                        [&](auto out) { reached = mixture.responsibilities(x, out); });
             return py::make_tuple(shares, reached);
           })
      .def("predict",
           [](const Distribution& self, const py::array& array) {
             const DataView x = view_of(array);
             bool reached = true;
             const auto labels =
                 filled<std::int64_t>({x.rows()}, [&](auto out) { reached = Mixture(self).predict(x, out); });
             return py::make_tuple(labels, reached);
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
  type.def_static("make",
                  [](std::string_view kind, const py::dict& values) {
                    const Parameters parameters = parameters_from(values);
                    return released([&] { return Distribution::make(kind, parameters); });
                  })
      .def("kind", &Distribution::kind)
      .def("parameters", [](const Distribution& self) { return dict_of(self.parameters()); })
      .def("dimension", &Distribution::dimension)
      .def("is_multivariate", &Distribution::is_multivariate)
      .def(
          "turn",
          [](const Distribution& self, std::optional<std::size_t> column) -> py::object {
            const std::optional<Turn> turn = column ? self.turn(*column) : self.turn();
            return turn ? py::object(py::make_tuple(turn->period, turn->low)) : py::none();
          },
          py::arg("column") = py::none())
      .def("columns", &Distribution::columns)
      .def("with_columns", &Distribution::with_columns)
      // The function comes as its number, which costs a scalar call far less than an enum would.
      .def("at",
           [](const Distribution& self, std::uint8_t function, double x) {
             const auto evaluate = [&] { return self.evaluate(Function{function}, x); };
             // Only a mixture can take longer than releasing the GIL does.
             return self.kind() == "Mixture" ? released(evaluate) : evaluate();
           })
      .def("evaluate",
           [](const Distribution& self, std::uint8_t function, const py::array& array) {
             const DataView x = view_of(array);
             return filled({x.rows()}, [&](auto out) { self.evaluate(Function{function}, x, out); });
           })
      .def("rvs", [](const Distribution& self, std::size_t count, std::uint64_t seed) {
        return filled({count, self.dimension()}, [&](auto out) { self.rvs(out, seed); });
      });
  bind_mixture_methods(type);
  bind_summaries(type);
  bind_questions(type);
  // In the order of Function.
  int number = 0;
  for (const char* name :
       {"PDF", "LOGPDF", "CDF", "SF", "LOGCDF", "LOGSF", "PPF", "ISF", "LOWER_TAIL_MEAN", "UPPER_TAIL_MEAN"}) {
    module.attr(name) = number++;
  }
}

}  // namespace bellmix::python
