#include "bellmix/fit.hpp"

#include <algorithm>

#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "fit/closed_form.hpp"
#include "fit/entry_points.hpp"
#include "fit/options.hpp"
#include "fit/solve.hpp"
#include "support/errors.hpp"

namespace bellmix {

MixtureFit fit_source(Source& source, size_t n_components, const FitOptions& options) {
  check_request(options, source.columns(), n_components);
  const Dataset data(source, source.is_table(), options.columns);
  const Problem problem(data, n_components, options);
  return report(problem, solve(problem));
}

MixtureFit fit_mixture(const DataView& x, size_t n_components, const FitOptions& options) {
  MemorySource source({x, options.sample_weight});
  return fit_source(source, n_components, options);
}

DistributionFit fit_distribution(std::string_view kind, const DataView& x, const Parameters& given,
                                 const std::optional<DataView>& sample_weight, std::vector<std::string> columns) {
  MemorySource source({x, sample_weight});
  return fit_distribution_on_source(kind, source, given, std::move(columns));
}

DistributionFit fit_distribution_on_source(std::string_view kind, Source& source, const Parameters& given,
                                           std::vector<std::string> columns) {
  const KindEntry& entry = kind_named(kind);
  const bool is_table = entry.shape == Shape::table || (entry.shape == Shape::either && source.is_table());
  if (is_table ? !source.is_table() : source.columns() != 1) {
    fail(kind, " is fitted to X of shape ", is_table ? "(n, d)" : "(n,)", ", but X has ",
         source.is_table() ? std::to_string(source.columns()) + " columns" : "one axis");
  }
  const bool circular = family_named(entry.family).support == Support::circle;
  FitOptions options{
      .family = std::string(entry.family), .circle = circular ? circle_in(given) : Circle{}, .tol = 1e-13};
  for (const Parameter& held : given) {
    if (held.values.empty()) fail(held.name, " must not be empty");
    if (held.name == "weight") fail("a ", kind, " has no parameter 'weight' to hold");
    if (!circular || (held.name != "period" && held.name != "low"))
      options.fixed.push_back({0, held.name, held.values, held.shape});
  }
  check_request(options, source.columns(), 1);
  if (options.fixed.empty() && source.is_local() && !source.rows()->weights) {
    const DataView& x = source.rows()->values;
    std::optional<Distribution> found;
    if (entry.family == "gaussian") found = closed_form_gaussian(x, is_table);
    if (entry.family == "von_mises") found = closed_form_von_mises(x, options.circle);
    if (found) return {found->with_columns(std::move(columns)), true};
  }
  const Dataset data(source, is_table, std::move(columns));
  const Problem problem(data, 1, options);
  const Solution solution = solve(problem);
  DistributionFit fit{problem.components_of(solution.model)[0], solution.converged, !solution.collapsed.empty(),
                      problem.redundant_columns(solution.model)};
  // Unlike a scale, kappa has a value for identical data.
  if (Parameters found = fit.distribution.parameters();
      find_parameter(found, "kappa") != nullptr && (fit.collapsed || !fit.redundant_columns.empty())) {
    *std::ranges::find(found, "kappa", &Parameter::name) = {"kappa", kInf};
    fit = {Distribution::make(kind, found), true, true};
  }
  fit.distribution = fit.distribution.with_columns(data.names());
  return fit;
}

}  // namespace bellmix
