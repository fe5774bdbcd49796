#include "fit/solve.hpp"

#include <cmath>
#include <utility>

#include "em/ascent.hpp"
#include "search/single_start.hpp"
#include "search/soundness.hpp"

namespace bellmix {
namespace {

constexpr size_t kDefaultMaxIter = 10'000;

Solution run_on_all_rows(const Problem& problem, const FitOptions& options, Model start) {
  Ascent run(std::move(start), problem.data.source(), problem.runs.accelerate && !options.last_change_from);
  const double initial = run.evaluation().log_likelihood;
  if (!(initial > -1e300)) {
    if (options.init || !options.fixed.empty())
      fail("some rows of X have zero density under the starting or held parameters");
    fail_numerically("some rows of X have zero density under the best start that was found");
  }
  const double rows = problem.data.n_samples();
  std::vector<double> history;
  double earlier = options.last_change_from.value_or(0);
  StopReason reason = StopReason::max_iter;
  while (history.size() < options.max_iter.value_or(kDefaultMaxIter) && reason == StopReason::max_iter) {
    const double mean = run.evaluation().value() / rows;
    const double change = mean - std::exchange(earlier, mean);
    run.step();
    if (run.has_failed()) fail_numerically("the fit left the range of float64: rescale X, or check init");
    history.push_back(run.evaluation().log_likelihood);
    if (options.progress({history.size(), history.back(), run.remaining_gain() / rows}) == Next::stop)
      reason = StopReason::callback;
    const bool ended =
        options.last_change_from ? std::abs(change) < options.tol : run.remaining_gain() < options.tol * rows;
    if (ended) reason = run.fall() > options.tol * rows ? StopReason::stalled : StopReason::converged;
  }
  return {run.model(), run.statistics(),
          initial,     std::move(history),
          reason,      collapsed_components(run.model(), run.statistics(), evidence_of(problem.data))};
}

}  // namespace

Solution solve(const Problem& problem, const FitOptions& options, Effort effort, const Model* lead) {
  const auto finish = [&](Model start) { return run_on_all_rows(problem, options, std::move(start)); };
  if (options.init) return finish(problem.start);
  if (problem.start.components() == 1) return finish(single_start(problem));
  Start start = search_for_start(problem, effort, lead);
  Solution solution = finish(std::move(start.model));
  if (solution.collapsed.empty() || !start.sound || effort != Effort::full ||
      solution.stop_reason == StopReason::callback)
    return solution;
  Solution other = finish(search_for_start(problem, Effort::thorough, &solution.model).model);
  return other.collapsed.size() < solution.collapsed.size() ? std::move(other) : std::move(solution);
}

}  // namespace bellmix
