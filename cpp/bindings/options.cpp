// Python checks the types of options, and the core checks their values.

#include "bindings.hpp"

namespace bellmix::python {

FitOptions options_from(const py::dict& given) {
  FitOptions options;
  const auto read = [&]<class T>(const char* name, T& field) { field = given[name].cast<T>(); };
  read("family", options.family);
  options.covariance_type = covariance_type_named(given["covariance_type"].cast<std::string>());
  read("df", options.df);
  read("tied_df", options.tied_df);
  if (const auto bounds = given["df_bounds"].cast<std::optional<std::pair<double, double>>>())
    options.df_bounds = {bounds->first, bounds->second};
  options.prior = given["prior"].is_none() ? Prior::none : Prior::automatic;
  if (const auto type = given["weight_type"].cast<std::optional<std::string>>())
    options.weight_type = *type == "counts" ? WeightType::counts : WeightType::survey;
  options.circle = circle_from(given);
  for (const auto& [column, circle] : given["angles"].cast<std::map<std::size_t, py::dict>>())
    options.angles[column] = circle_from(circle);
  options.sample_weight = optional_view(given["sample_weight"].cast<std::optional<py::array>>());
  options.labels = optional_view(given["labels"].cast<std::optional<py::array>>());
  read("rank", options.rank);
  read("background", options.background);
  for (const auto& [component, name, values] :
       given["fixed"].cast<std::vector<std::tuple<std::size_t, std::string, py::object>>>()) {
    const Parameter value = parameter_from(name, values);
    options.fixed.push_back({component, name, value.values, value.shape});
  }
  read("fixed_components", options.fixed_components);
  read("columns", options.columns);
  if (!given["init"].is_none()) options.init = Mixture(given["init"].cast<Distribution>());
  read("n_init", options.n_init);
  read("seed", options.seed);
  read("tol", options.tol);
  read("max_iter", options.max_iter);
  read("last_change_from", options.last_change_from);
  read("accelerate", options.accelerate);
  read("reg_covar", options.reg_covar);
  // `given` keeps the callable alive.
  if (const py::handle callback = given["progress"]; !callback.is_none()) {
    options.progress = [callback](const Progress& progress) {
      const py::gil_scoped_acquire acquire;
      try {
        callback(progress.iteration, progress.log_likelihood, progress.remaining_gain);
      } catch (const py::error_already_set& error) {
        if (error.matches(PyExc_StopIteration)) return Next::stop;
        throw;
      }
      return Next::proceed;
    };
  }
  return options;
}

Candidates candidates_from(const py::dict& grid) {
  Candidates candidates{grid["n_components"].cast<std::vector<std::size_t>>(),
                        grid["families"].cast<std::vector<std::string>>(),
                        {},
                        criterion_named(grid["criterion"].cast<std::string>()),
                        grid["ranks"].cast<std::vector<std::size_t>>()};
  for (const py::handle name : grid["covariance_types"]) {
    candidates.covariance_types.push_back(covariance_type_named(name.cast<std::string>()));
  }
  return candidates;
}

}  // namespace bellmix::python
