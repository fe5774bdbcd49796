#include "fit/final_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/soundness.hpp"

namespace bellmix {
namespace {

constexpr size_t kDefaultMaxIter = 10'000;
// A run of more steps than this has slow directions, and while it still rises its estimate may miss one.
constexpr double kQuickRun = 4;
constexpr double kMostCaution = 10;
constexpr double kStill = 1e-3;  // of tol

}  // namespace

Solution final_run(const Problem& problem, const FitOptions& options, Model start,
                   const std::function<void(const Ascent&)>& before_step, double slack) {
  Ascent run(std::move(start), problem.data.source(), problem.runs.accelerate && !options.last_change_from);
  const double initial = run.evaluation().log_likelihood;
  if (!(initial > -1e300)) {
    if (options.init || !options.fixed.empty() || problem.specification().is_labelled)
      fail("some rows of X have zero density under the starting or held parameters");
    fail_numerically("some rows of X have zero density under the best start that was found");
  }
  const double rows = problem.data.evidence();
  const double reported = problem.data.reported_share();
  std::vector<double> history;
  double earlier = options.last_change_from.value_or(0);
  StopReason reason = problem.runs.is_stopped() ? StopReason::callback : StopReason::max_iter;
  while (history.size() < options.max_iter.value_or(kDefaultMaxIter) && reason == StopReason::max_iter) {
    const double mean = run.evaluation().value() / rows;
    const double change = mean - std::exchange(earlier, mean);
    if (before_step) before_step(run);
    run.step();
    if (run.has_failed()) fail_numerically("the fit left the range of float64: rescale X, or check init");
    history.push_back(run.evaluation().log_likelihood * reported);
    if (options.progress({history.size(), history.back(), run.remaining_gain() / rows}) == Next::stop)
      reason = StopReason::callback;
    const bool is_creeping = problem.runs.accelerate && run.evaluation().value() / rows - mean > kStill * options.tol;
    const double caution = is_creeping ? std::clamp(real(history.size()) / kQuickRun, 1.0, kMostCaution) : 1;
    const bool ended = options.last_change_from ? std::abs(change) < options.tol
                                                : run.remaining_gain() < std::max(options.tol * rows / caution, slack);
    if (ended) reason = run.fall() > options.tol * rows ? StopReason::stalled : StopReason::converged;
  }
  return {run.model(),
          run.statistics(),
          initial * reported,
          std::move(history),
          reason,
          collapsed_components(run.model(), run.statistics(), evidence_of(problem.data))};
}

}  // namespace bellmix
