#include "fit/solve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "em/ascent.hpp"
#include "fit/single_start.hpp"
#include "fit/soundness.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

constexpr size_t kDefaultMaxIter = 10'000;

Solution run_on_all_rows(const Problem& problem, Model start) {
  const FitOptions& options = problem.options();
  Ascent run(std::move(start), problem.data().source(), problem.accelerates() && !options.last_change_from);
  if (!(run.log_likelihood() > -1e300)) fail("some rows of X have zero density under the starting or held parameters");
  const double initial = run.log_likelihood();
  const double rows = problem.data().n_samples();
  std::vector<double> history;
  double earlier = options.last_change_from.value_or(0);
  bool converged = false;
  while (history.size() < options.max_iter.value_or(kDefaultMaxIter) && !converged) {
    const double change = run.log_likelihood() / rows - std::exchange(earlier, run.log_likelihood() / rows);
    run.step();
    converged = options.last_change_from ? std::abs(change) < options.tol : run.has_converged(options.tol);
    history.push_back(run.log_likelihood());
    if (options.progress) options.progress({history.size(), run.log_likelihood(), run.remaining_gain() / rows});
  }
  return {run.model(), run.statistics(),
          initial,     std::move(history),
          converged,   collapsed_components(run.model(), run.statistics(), evidence_of(problem.data()))};
}

bool is_ill_conditioned(const Model& model) {
  for (const Model::Term& term : model.terms()) {
    for (size_t k = 0; k < term.part->components(); ++k) {
      if (term.part->symptoms(k, nullptr).ill_conditioned) return true;
    }
  }
  return false;
}

// A nearly singular matrix changes when it is written out, and the likelihood reported is that of what is returned.
double likelihood_as_written(const Problem& problem, const Solution& solution,
                             const std::vector<Distribution>& components) {
  if (!is_ill_conditioned(solution.model)) return solution.statistics.log_likelihood();
  Model written = solution.model;
  problem.assign(written, components);
  written.hold_components();
  written.prepare();
  Statistics statistics;
  problem.data().source().statistics(written, {}, statistics);
  return statistics.log_likelihood();
}

}  // namespace

MixtureFit report(const Problem& problem, const Solution& solution) {
  const Dataset& data = problem.data();
  const std::vector<Distribution> components = problem.components_of(solution.model);
  const std::vector<double> weights = problem.weights_of(solution.model);
  std::vector<size_t> order = first_indices(components.size());
  if (!problem.options().init && problem.options().fixed.empty()) {
    std::ranges::stable_sort(std::span(order).first(problem.components()), std::greater(),
                             [&](size_t k) { return weights[k]; });
  }

  std::vector<Distribution> ordered;
  std::vector<double> ordered_weights;
  std::vector<size_t> ordered_collapsed;
  for (const size_t k : order) {
    if (std::ranges::binary_search(solution.collapsed, k)) ordered_collapsed.push_back(ordered.size());
    ordered.push_back(components[k]);
    ordered_weights.push_back(weights[k]);
  }
  MixtureFit fit{.model = Mixture(Mixture(ordered, ordered_weights).with_columns(data.names())),
                 .family = problem.options().family,
                 .covariance_type = problem.options().covariance_type,
                 .log_likelihood = likelihood_as_written(problem, solution, components),
                 .n_parameters = solution.model.free_parameters(),
                 .n_samples = data.n_samples(),
                 .converged = solution.converged,
                 .initial_log_likelihood = solution.initial_log_likelihood,
                 .history = solution.history,
                 .collapsed = std::move(ordered_collapsed),
                 .redundant_columns = problem.redundant_columns(solution.model)};
  fit.bic = real(fit.n_parameters) * std::log(fit.n_samples) - 2 * fit.log_likelihood;
  fit.aic = 2 * real(fit.n_parameters) - 2 * fit.log_likelihood;
  fit.icl = fit.bic - 2 * solution.statistics.log_certainty();
  return fit;
}

Solution solve(const Problem& problem, Effort effort, const Model* lead) {
  if (problem.options().init) return run_on_all_rows(problem, problem.start());
  if (problem.start().components() == 1) return run_on_all_rows(problem, single_start(problem));
  Start start = search_for_start(problem, effort, lead);
  Solution solution = run_on_all_rows(problem, std::move(start.model));
  if (solution.collapsed.empty() || !start.sound || effort != Effort::full) return solution;
  Solution other = run_on_all_rows(problem, search_for_start(problem, Effort::thorough, &solution.model).model);
  return other.collapsed.size() < solution.collapsed.size() ? std::move(other) : std::move(solution);
}

}  // namespace bellmix
