#include "bellmix/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "em/ascent.hpp"
#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "fit/search.hpp"
#include "fit/soundness.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

constexpr std::array<std::string_view, 6> kCovarianceNames = {"full", "diag",      "spherical",
                                                              "tied", "tied_diag", "tied_spherical"};
constexpr size_t kDefaultMaxIter = 10'000;

struct Outcome {
  Model model;
  Statistics statistics;
  std::vector<double> history;
  bool converged = false;
};

Outcome run_to_the_end(const Problem& problem, Model start) {
  const FitOptions& options = problem.options();
  Ascent run(std::move(start), problem.data().source(), options.accelerate && !options.reg_covar);
  if (!(run.log_likelihood() > -1e300)) fail("the start gives some rows of X zero density: check init and fixed");
  std::vector<double> history;
  while (history.size() < options.max_iter.value_or(kDefaultMaxIter) && !run.has_converged(options.tol)) {
    run.step();
    history.push_back(run.log_likelihood());
    if (options.progress) {
      options.progress({history.size(), run.log_likelihood(), run.remaining_gain() / problem.data().n_samples()});
    }
  }
  return {run.model(), run.statistics(), std::move(history), run.has_converged(options.tol)};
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
double likelihood_as_written(const Problem& problem, const Outcome& outcome,
                             const std::vector<Distribution>& components) {
  if (!is_ill_conditioned(outcome.model)) return outcome.statistics.log_likelihood();
  Model written = outcome.model;
  for (size_t k = 0; k < components.size(); ++k) problem.assign(written, k, components[k]);
  written.prepare();
  Statistics statistics;
  problem.data().source().statistics(written, {}, statistics);
  return statistics.log_likelihood();
}

MixtureFit report(const Problem& problem, Outcome outcome) {
  const Dataset& data = problem.data();
  const std::vector<Distribution> components = problem.components_of(outcome.model);
  const std::vector<double> weights = outcome.model.weights();
  std::vector<size_t> order(components.size());
  std::iota(order.begin(), order.end(), 0);
  if (!problem.options().init) std::ranges::stable_sort(order, std::greater(), [&](size_t k) { return weights[k]; });
  const std::vector<size_t> collapsed =
      collapsed_components(outcome.model, outcome.statistics, data.source(), data.n_samples());

  std::vector<Distribution> ordered;
  std::vector<double> ordered_weights;
  std::vector<size_t> ordered_collapsed;
  for (const size_t k : order) {
    if (std::ranges::binary_search(collapsed, k)) ordered_collapsed.push_back(ordered.size());
    ordered.push_back(components[k]);
    ordered_weights.push_back(weights[k]);
  }
  MixtureFit fit{.model = Mixture(Mixture(ordered, ordered_weights).with_columns(data.names())),
                 .log_likelihood = likelihood_as_written(problem, outcome, components),
                 .n_parameters = outcome.model.free_parameters(),
                 .n_samples = data.n_samples(),
                 .converged = outcome.converged,
                 .history = std::move(outcome.history),
                 .collapsed = std::move(ordered_collapsed),
                 .redundant_columns = problem.redundant_columns(outcome.model)};
  fit.bic = real(fit.n_parameters) * std::log(fit.n_samples) - 2 * fit.log_likelihood;
  fit.aic = 2 * real(fit.n_parameters) - 2 * fit.log_likelihood;
  fit.icl = fit.bic - 2 * outcome.statistics.log_certainty();
  return fit;
}

MemorySource source_of(const DataView& x) {
  if (x.columns() == 0) fail("X has no columns");
  return MemorySource({x});
}

}  // namespace

std::string_view to_string(CovarianceType type) { return kCovarianceNames.at(static_cast<size_t>(type)); }

CovarianceType covariance_type_named(std::string_view name) {
  const auto* found = std::ranges::find(kCovarianceNames, name);
  if (found == kCovarianceNames.end()) {
    fail("covariance_type must be one of ", quoted_list(kCovarianceNames), ", but is '", name, "'");
  }
  return static_cast<CovarianceType>(found - kCovarianceNames.begin());
}

MixtureFit fit_mixture(const DataView& x, size_t n_components, const FitOptions& options) {
  MemorySource source = source_of(x);
  const Dataset data(source, x.is_table(), options.columns);
  if (data.has_gaps()) fail("X has missing values");
  const Problem problem(data, n_components, options);
  const bool has_start = options.init || n_components == 1;
  return report(problem, run_to_the_end(problem, has_start ? problem.start() : search_for_start(problem)));
}

DistributionFit fit_distribution(std::string_view kind, const DataView& x, const Parameters& given,
                                 std::vector<std::string> columns) {
  const KindEntry& entry = kind_named(kind);
  if (entry.multivariate != x.is_table()) {
    fail(kind, " is fitted to ", entry.multivariate ? "a table, of shape (n, d)" : "a sequence, of shape (n,)");
  }
  const FitOptions options{.family = std::string(entry.family), .circle = circle_in(given), .tol = 1e-13};
  MemorySource source = source_of(x);
  const Dataset data(source, x.is_table(), std::move(columns));
  if (data.has_gaps()) fail("X has missing values");
  Problem problem(data, 1, options);
  for (const Parameter& held : given) {
    if (held.name != "period" && held.name != "low") problem.hold(0, held);
  }
  const Outcome outcome = run_to_the_end(problem, problem.start());
  return {problem.components_of(outcome.model)[0].with_columns(data.names()), outcome.converged,
          has_degenerated(outcome.model, outcome.statistics), problem.redundant_columns(outcome.model)};
}

}  // namespace bellmix
