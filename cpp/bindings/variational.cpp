#include "bindings.hpp"

namespace bellmix::python {
namespace {

VariationalPrior prior_from(const py::dict& given) {
  return {given["is_process"].cast<bool>() ? WeightPrior::dirichlet_process : WeightPrior::dirichlet_distribution,
          given["concentration"].cast<std::optional<double>>(),
          given["mean_precision"].cast<std::optional<double>>().value_or(VariationalPrior{}.mean_precision),
          given["degrees_of_freedom"].cast<std::optional<double>>(),
          parameter_from("mean", given["mean"]).values,
          parameter_from("covariance", given["covariance"]).values};
}

py::dict record_of(const VariationalFit& fit) {
  const VariationalPrior& prior = fit.prior;
  return py::dict(
      "prior"_a = py::dict("concentration"_a = prior.concentration, "mean_precision"_a = prior.mean_precision,
                           "degrees_of_freedom"_a = prior.degrees_of_freedom, "mean"_a = array_of(prior.mean),
                           "covariance"_a = array_of(prior.covariance)),
      "model"_a = Distribution(fit.state.model), "counts"_a = fit.state.counts,
      "predictive"_a = Distribution(fit.predictive), "responsible"_a = Distribution(fit.responsible),
      "log_scale"_a = fit.log_scale, "concentrations"_a = array_of(fit.concentrations),
      "later_concentrations"_a = array_of(fit.later_concentrations),
      "mean_precisions"_a = array_of(fit.mean_precisions), "degrees_of_freedom"_a = array_of(fit.degrees_of_freedom),
      "lower_bounds"_a = fit.lower_bounds, "stop_reason"_a = to_string(fit.stop_reason),
      "redundant_columns"_a = fit.redundant_columns);
}

}  // namespace

void bind_variational(py::module_& module) {
  using Start = std::optional<std::pair<Distribution, std::vector<double>>>;
  module.def("fit_variational", [](const py::array& rows, std::size_t n_components, const py::dict& given_prior,
                                   const py::dict& given, const Start& start) {
    const DataView x = view_of(rows);
    const VariationalPrior prior = prior_from(given_prior);
    const FitOptions options = options_from(given);
    std::optional<VariationalState> state;
    if (start) state = {Mixture(start->first), start->second};
    return record_of(released([&] { return fit_variational(x, n_components, prior, options, state); }));
  });
}

}  // namespace bellmix::python
