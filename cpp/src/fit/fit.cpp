#include "bellmix/fit.hpp"

#include <algorithm>

#include "bellmix/runtime.hpp"
#include "data/turns.hpp"
#include "families/registry.hpp"
#include "fit/conversion.hpp"
#include "fit/entry_points.hpp"
#include "fit/options.hpp"
#include "fit/point_masses.hpp"
#include "fit/report.hpp"
#include "fit/rows_to_fit.hpp"
#include "fit/translate.hpp"
#include "support/arguments.hpp"

namespace bellmix {
namespace {

constexpr double kSingleTol = 1e-13;

FitOptions options_for_one(const FamilyDescriptor& family, std::string_view kind, const Parameters& given) {
  const bool circular = family.geometry == Geometry::circle;
  FitOptions options{
      .family = std::string(family.name), .circle = circular ? circle_in(given) : Circle{}, .tol = kSingleTol};
  const bool is_low_rank = family.has(Role::loadings);
  if (is_low_rank) options.covariance_type = CovarianceType::factor;
  for (const Parameter& held : given) {
    if (held.values.empty()) fail(held.name, " must not be empty");
    if (held.name == "weight") fail("a ", kind, " has no parameter 'weight' to hold");
    if (held.name == "rank" && is_low_rank) {
      const double rank = finite_positive_number(held);
      if (rank != std::floor(rank) || rank > 1e9) fail("rank must be a whole number, but is ", rank);
      options.rank = static_cast<size_t>(rank);
    } else if (kind_named(kind).role_of(held.name) == Role::tail && held.values.size() == 2) {
      options.df_bounds = {held.values[0], held.values[1]};
    } else if (!circular || (held.name != "period" && held.name != "low")) {
      options.fixed.push_back({0, held.name, held.values, held.shape});
    }
  }
  return options;
}

// Unlike a scale, a concentration has a value for identical data.
void shrink_to_point(DistributionFit& fit) {
  const Kind& kind = kind_named(fit.distribution.kind());
  const std::optional<size_t> index = kind.index_of(Role::concentration);
  if (!index || (!fit.collapsed && fit.redundant_columns.empty())) return;
  Parameters found = fit.distribution.parameters();
  std::ranges::find(found, kind.parameters[*index].name, &Parameter::name)->values = {kInf};
  fit = {Distribution(kind.make(found)), true, true};
}

}  // namespace

MixtureFit fit_source(Source& source, size_t n_components, const FitOptions& options) {
  const ThreadScope threads(options.threads);
  check_request(options, source.columns(), n_components);
  const RowsToFit rows(source, options, n_components);
  return report(rows.data(), options, solve(problem_for(rows.data(), n_components, options), options));
}

MixtureFit fit_mixture(const DataArgument& x, size_t n_components, const FitOptions& options) {
  MemorySource source(Observations(x, options.sample_weight, options.labels));
  return fit_source(source, n_components, options);
}

size_t count_parameters(size_t columns, size_t n_components, const FitOptions& options) {
  const FamilyDescriptor& family = family_named(options.family);
  if (columns == 0 || n_components == 0) fail("a mixture needs at least one column and one component");
  if (form_of(options.covariance_type).traits.low_rank || options.rank) check_request(options, columns, n_components);
  const bool by_column = family.geometry == Geometry::circle;
  Group group = plain_group(options, first_indices(by_column ? 1 : columns), !by_column);
  group.profiles.resize(group.columns.size());
  const GroupPointer shared = std::make_shared<const Group>(std::move(group));
  const size_t each = shared->family->make(shared, n_components)->free_parameters();
  return n_components - 1 + each * (by_column ? columns : 1);
}

DistributionFit fit_distribution(std::string_view kind, const DataArgument& x, const Parameters& given,
                                 const std::optional<DataView>& sample_weight, std::vector<std::string> columns) {
  MemorySource source(Observations(x, sample_weight));
  return fit_distribution_on_source(kind, source, given, std::move(columns));
}

DistributionFit fit_distribution_on_source(std::string_view kind, Source& source, const Parameters& given,
                                           std::vector<std::string> columns) {
  const FamilyDescriptor& family = family_of_kind(kind);
  const bool is_table = family.table.name == kind && (family.sequence.name != kind || source.is_table());
  if (is_table ? !source.is_table() : source.columns() != 1) {
    fail(kind, " is fitted to X of shape ", is_table ? "(n, d)" : "(n,)", ", but X has ",
         source.is_table() ? std::to_string(source.columns()) + " columns" : "one axis");
  }
  FitOptions options = options_for_one(family, kind, given);
  check_request(options, source.columns(), 1);
  const Observations* rows = source.rows();
  if (family.closed_form != nullptr && options.fixed.empty() && rows != nullptr && !rows->is_weighted()) {
    if (const std::optional<Distribution> found = family.closed_form(rows->values(), is_table, options.circle))
      return {found->with_columns(std::move(columns)), true};
  }
  if (!family.has(Role::tail)) options.prior = Prior::none;
  const Dataset data(source, is_table, std::move(columns));
  const Solution solution = solve(problem_for(data, 1, options), options);
  DistributionFit fit{components_of(solution.model, is_table)[0], solution.stop_reason == StopReason::converged,
                      !solution.collapsed.empty(), solution.model.redundant_columns(), solution.stop_reason};
  if (fit.collapsed) fit.point_masses = point_masses_of(data, solution.model, solution.statistics);
  shrink_to_point(fit);
  fit.distribution = fit.distribution.with_columns(data.names());
  return fit;
}

}  // namespace bellmix
