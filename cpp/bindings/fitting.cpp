#include "bindings.hpp"

namespace bellmix::python {
namespace {

// Python checks the types; the core checks the values.
FitOptions options_from(const py::dict& given) {
  FitOptions options;
  const auto read = [&]<class T>(const char* name, T& field) { field = given[name].cast<T>(); };
  read("family", options.family);
  options.covariance_type = covariance_type_named(given["covariance_type"].cast<std::string>());
  read("df", options.df);
  read("tied_df", options.tied_df);
  options.circle = circle_from(given);
  for (const auto& [column, circle] : given["angles"].cast<std::map<std::size_t, py::dict>>())
    options.angles[column] = circle_from(circle);
  options.sample_weight = optional_view(given["sample_weight"].cast<std::optional<py::array>>());
  read("background", options.background);
  for (auto& [component, name, values] :
       given["fixed"].cast<std::vector<std::tuple<std::size_t, std::string, std::vector<double>>>>()) {
    options.fixed.push_back({component, name, values});
  }
  read("fixed_components", options.fixed_components);
  read("columns", options.columns);
  if (!given["init"].is_none()) options.init = Mixture(given["init"].cast<Distribution>());
  read("n_init", options.n_init);
  read("seed", options.seed);
  read("tol", options.tol);
  read("max_iter", options.max_iter);
  read("accelerate", options.accelerate);
  read("reg_covar", options.reg_covar);
  // `given` keeps the callable alive.
  if (const py::handle callback = given["progress"]; !callback.is_none()) {
    options.progress = [callback](const Progress& progress) {
      const py::gil_scoped_acquire acquire;
      callback(progress.iteration, progress.log_likelihood, progress.remaining_gain);
    };
  }
  return options;
}

Candidates candidates_from(const py::dict& grid) {
  Candidates candidates{grid["n_components"].cast<std::vector<std::size_t>>(),
                        grid["families"].cast<std::vector<std::string>>(),
                        {},
                        Criterion{grid["criterion"].cast<std::uint8_t>()}};
  for (const py::handle name : grid["covariance_types"]) {
    candidates.covariance_types.push_back(covariance_type_named(name.cast<std::string>()));
  }
  return candidates;
}

py::dict record_of(const MixtureFit& fit) {
  return py::dict("model"_a = Distribution(fit.model), "family"_a = fit.family,
                  "covariance_type"_a = to_string(fit.covariance_type), "log_likelihood"_a = fit.log_likelihood,
                  "n_parameters"_a = fit.n_parameters, "n_samples"_a = fit.n_samples, "bic"_a = fit.bic,
                  "aic"_a = fit.aic, "icl"_a = fit.icl, "converged"_a = fit.converged,
                  "history"_a = array_of(fit.history), "collapsed"_a = fit.collapsed,
                  "redundant_columns"_a = fit.redundant_columns);
}

}  // namespace

void bind_fitting(py::module_& module) {
  module.def("fit_mixture", [](const py::array& array, std::size_t n_components, const py::dict& given) {
    const DataView x = view_of(array);
    const FitOptions options = options_from(given);
    return record_of(released([&] { return fit_mixture(x, n_components, options); }));
  });
  module.def("select_mixture", [](const py::array& array, const py::dict& grid, const py::dict& given) {
    const DataView x = view_of(array);
    const FitOptions options = options_from(given);
    const Candidates candidates = candidates_from(grid);
    const Selection selection = released([&] { return select_mixture(x, candidates, options); });
    py::list records;
    for (const MixtureFit& fit : selection.fits) records.append(record_of(fit));
    return py::make_tuple(records, selection.best);
  });
  module.def("bootstrap",
             [](const Distribution& model, const py::array& array, std::size_t count, const py::dict& given) {
               const DataView x = view_of(array);
               const FitOptions options = options_from(given);
               py::list records;
               for (const MixtureFit& fit : released([&] { return bootstrap(Mixture(model), x, count, options); }))
                 records.append(record_of(fit));
               return records;
             });
  module.def("fit_distribution",
             [](const std::string& kind, const py::array& array, const py::dict& given,
                const std::optional<py::array>& weight_array, const std::vector<std::string>& columns) {
               const std::optional<DataView> weights = optional_view(weight_array);
               const DataView x = view_of(array);
               const Parameters held = parameters_from(given);
               const DistributionFit fit = released([&] { return fit_distribution(kind, x, held, weights, columns); });
               return py::make_tuple(fit.distribution, fit.converged, fit.collapsed, fit.redundant_columns);
             });
}

}  // namespace bellmix::python
