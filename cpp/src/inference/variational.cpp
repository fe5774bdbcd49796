#include "bellmix/variational.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "bellmix/runtime.hpp"
#include "families/registry.hpp"
#include "fit/conversion.hpp"
#include "fit/options.hpp"
#include "fit/solve.hpp"
#include "fit/translate.hpp"
#include "inference/pruning.hpp"
#include "linalg/scale_matrix.hpp"
#include "support/arguments.hpp"

namespace bellmix {
namespace {

void check_options(const DataView& x, size_t components, const FitOptions& options) {
  check_request(options, x.columns(), components);
  const FormDescriptor& form = form_of(options.covariance_type);
  if (!x.is_table()) fail("a variational fit takes X of shape (n, d)");
  if (form.is_linked() || form.traits.low_rank)
    fail("covariance_type '", form.name, "' has no conjugate prior, so it has no variational fit");
  if (options.family != "gaussian" || !options.angles.empty() || options.background)
    fail("a variational fit has only Gaussian components");
  if (options.init || !options.fixed.empty() || options.labels)
    fail("a variational fit takes no init, fixed or labels");
}

VariationalPrior completed(VariationalPrior prior, const Dataset& data, size_t components, const FitOptions& options) {
  const size_t d = data.width();
  prior.concentration = finite_positive_number({"concentration", prior.concentration.value_or(1 / real(components))});
  finite_positive_number({"mean_precision", prior.mean_precision});
  prior.degrees_of_freedom = finite_number({"degrees_of_freedom", prior.degrees_of_freedom.value_or(real(d))});
  if (!(*prior.degrees_of_freedom > real(d - 1)))
    fail("degrees_of_freedom must be over ", d - 1, ", but is ", *prior.degrees_of_freedom);
  if (prior.mean.empty() || prior.covariance.empty()) {
    const FitOptions one{.covariance_type = options.covariance_type,
                         .tol = 1e-13,
                         .prior = options.last_change_from ? Prior::none : Prior::automatic};
    const Parameters whole = components_of(solve(problem_for(data, 1, one), one).model, true)[0].parameters();
    if (prior.mean.empty()) prior.mean = whole[0].values;
    if (prior.covariance.empty()) {
      prior.covariance = whole[1].values;
      for (double& cell : prior.covariance) cell *= data.evidence() > 1.5 ? data.evidence() / (data.evidence() - 1) : 1;
    }
  }
  if (const Parameter mean("the prior's mean", prior.mean); finite_vector(mean).size() != d)
    fail("the prior's mean must have ", d, " entries, but has ", prior.mean.size());
  return prior;
}

Model under_prior(const Model& model, const VariationalPrior& prior) {
  Specification specification = model.specification().with_objective(Objective::variational);
  Group group = *specification.groups[0];
  const size_t d = prior.mean.size();
  const ScaleMatrix scatter(square_or_diagonal("the prior's covariance", prior.covariance, d), d);
  group.conjugate = std::make_shared<const ComponentPrior>(
      ComponentPrior{prior.mean_precision, prior.degrees_of_freedom.value(), prior.mean, scatter.as_parameter("cov")});
  specification.groups[0] = std::make_shared<const Group>(std::move(group));
  specification.weight_prior = {prior.weights, prior.concentration.value()};
  return model.under(std::move(specification));
}

// What the prior and the counts give.
class Posteriors {
 public:
  Posteriors(const Specification& specification, std::vector<double> counts)
      : group_(specification.groups[0]),
        counts_(std::move(counts)),
        weights_(specification.weight_prior.kind, specification.weight_prior.concentration, counts_) {}

  const WeightPosterior& weights() const { return weights_; }
  double mean_precision(size_t k) const { return group_->conjugate->mean_rows + counts_[k]; }
  double degrees_of_freedom(size_t k) const { return group_->conjugate->df + matrix_count(k); }

  // What the E-step adds to the Gaussians' log-densities.
  std::vector<double> log_weights() const {
    std::vector<double> logs = weights_.mean_logs();
    for (size_t k = 0; k < logs.size(); ++k) logs[k] += group_->conjugate->log_factor(counts_[k], matrix_count(k));
    return logs;
  }

 private:
  double matrix_count(size_t k) const {
    return group_->is_tied() ? std::reduce(counts_.begin(), counts_.end()) / real(counts_.size()) : counts_[k];
  }

  GroupPointer group_;
  std::vector<double> counts_;
  WeightPosterior weights_;
};

// Subtracts their log sum, and returns it.
double normalise(std::vector<double>& logs) {
  const double total = std::accumulate(logs.begin(), logs.end(), -kInf, log_sum);
  for (double& value : logs) value -= total;
  return total;
}

VariationalFit report(const Dataset& data, const Model& model, const std::vector<double>& counts,
                      const VariationalPrior& prior) {
  const Posteriors posteriors(model.specification(), counts);
  const auto named = [&](const std::vector<Distribution>& laws, const std::vector<double>& weights) {
    return Mixture(Mixture(laws, weights).with_columns(data.names()));
  };
  const std::vector<Distribution> gaussians = components_of(model, true);
  std::vector<Distribution> students;
  std::vector<double> mean_precisions;
  std::vector<double> degrees_of_freedom;
  for (size_t k = 0; k < gaussians.size(); ++k) {
    const double beta = mean_precisions.emplace_back(posteriors.mean_precision(k));
    const double nu = degrees_of_freedom.emplace_back(posteriors.degrees_of_freedom(k));
    const double df = nu + 1 - real(data.width());
    Parameters own = gaussians[k].parameters();
    for (double& cell : own[1].values) cell *= nu / df * (1 + 1 / beta);
    students.push_back(MultivariateT(own[0].values, std::move(own[1].values), df));
  }
  std::vector<double> shares = posteriors.log_weights();
  const double log_scale = normalise(shares);
  for (double& share : shares) share = std::exp(share);
  const WeightPosterior& weights = posteriors.weights();
  return {.state = {named(gaussians, weights.means()), counts},
          .prior = prior,
          .predictive = named(students, weights.means()),
          .responsible = named(gaussians, shares),
          .log_scale = log_scale,
          .concentrations = weights.own(),
          .later_concentrations = weights.rest(),
          .mean_precisions = mean_precisions,
          .degrees_of_freedom = degrees_of_freedom,
          .redundant_columns = model.redundant_columns()};
}

Model resumed(const Problem& problem, const VariationalPrior& prior, const std::vector<double>& counts) {
  const auto is_count = [](double count) { return count >= 0 && count < kInf; };
  if (counts.size() != problem.components() || !std::ranges::all_of(counts, is_count))
    fail("the start must have a finite count of at least 0 for each component");
  Model model = under_prior(problem.start, prior);
  model.log_weights() = Posteriors(model.specification(), counts).log_weights();
  normalise(model.log_weights());
  model.prepare();
  return model;
}

}  // namespace

VariationalFit fit_variational(const DataArgument& x, size_t n_components, const VariationalPrior& given,
                               const FitOptions& options, const std::optional<VariationalState>& start) {
  const ThreadScope threads(options.threads);
  check_options(x, n_components, options);
  MemorySource source(Observations(x, options.sample_weight));
  const Dataset data(source, true, options.columns, options.weight_type);
  const VariationalPrior prior = completed(given, data, n_components, options);
  FitOptions own = options;
  if (start) own.init = start->model;
  if (options.last_change_from) {
    own.tol /= data.evidence();
    own.last_change_from = *options.last_change_from / data.evidence();
  }
  const Problem problem = problem_for(data, n_components, own);
  Model model =
      start ? resumed(problem, prior, start->counts) : pruned(problem, under_prior(rough_fit(problem), prior));

  // A posterior is that of the responsibilities before the last step, which must be a plain one.
  std::vector<double> counts = start ? start->counts : std::vector<double>();
  std::vector<double> bounds;
  const auto record = [&](const Ascent& run) {
    counts.assign(run.statistics().totals().begin(), run.statistics().totals().end());
    bounds.push_back(run.evaluation().value());
  };
  Solution solution = final_run(problem, own, std::move(model), record);
  if (counts.empty() || (!bounds.empty() && problem.runs.accelerate && !options.last_change_from)) {
    Ascent last(std::move(solution.model), source, false);
    record(last);
    last.step();
    solution.model = last.model();
    bounds.erase(bounds.begin());
  }
  VariationalFit fit = report(data, solution.model, counts, prior);
  fit.lower_bounds = std::move(bounds);
  fit.stop_reason = solution.stop_reason;
  return fit;
}

}  // namespace bellmix
