#include "search/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "search/policy.hpp"

namespace bellmix {

using namespace policy::runs;  // NOLINT(google-build-using-namespace)

Arena::Arena(Sample rows) : sample(std::move(rows)), weighted(sample.rows()), evidence(evidence_of(sample)) {}

Optimum run_trial(Ascent& run, const Evidence& evidence, const TrialLimits& limits) {
  std::array<double, kRecent> earlier{};
  earlier.fill(-kInf);
  int degenerate_steps = 0;
  while (run.iterations() < limits.iterations && run.remaining_gain() >= limits.precision &&
         degenerate_steps < kDegenerateSteps) {
    const double recent_gain = run.evaluation().value() - earlier.at(run.iterations() % kRecent);
    if (run.evaluation().value() + std::min(kOptimism * recent_gain, kEstimateOptimism * run.remaining_gain()) <
        limits.bar)
      break;
    earlier.at(run.iterations() % kRecent) = run.evaluation().value();
    run.step();
    // Without a sound rival, a degenerate run may be the best there is.
    degenerate_steps =
        limits.bar > -kInf && has_degenerated(run.model(), run.statistics(), evidence) ? degenerate_steps + 1 : 0;
  }
  return {run.model(), run.evaluation(), collapsed_components(run.model(), run.statistics(), evidence),
          run.remaining_gain() < limits.precision, -run.statistics().log_certainty() / run.statistics().total_weight()};
}

double step_cost(const Model& model, size_t rows) {
  const Group& group = *model.specification().groups[0];
  const double factorising = group.has_correlations() ? real(group.columns.size()) : 0;
  return model.search_cost() * (real(rows) + policy::budget::kStepRowsPerColumn * factorising);
}

Model impose_partition(Model model, const Arena& arena, const std::vector<int>& labels, size_t labelled) {
  const size_t components = model.components();
  std::vector<double> counts(labelled, 0.0);
  for (const int label : labels) ++counts[static_cast<size_t>(label)];
  // A cell too small to have a shape borrows one from all the rows, unless the prior gives it one.
  const Family& family = *model.terms()[0].part;
  const double width = real(arena.sample.width());
  const double enough = std::min(width, real(family.shared_size() + family.stride()) / width * 2) + 2;
  std::vector<double> elsewhere(components, std::log(policy::starts::kBackgroundOdds));
  const bool is_scored = model.specification().objective() == Objective::score;
  for (size_t k = 0; k < labelled; ++k)
    elsewhere[k] = counts[k] < (is_scored ? 1 : enough) ? -std::log(real(labels.size())) : -kInf;
  const auto guide = [&](size_t first, size_t rows, double* joint) {
    kernels().fill_columns(elsewhere.data(), components, round_up(rows, kRowMultiple), joint);
    for (size_t i = 0; i < rows; ++i) joint[static_cast<size_t>(labels[first + i]) * kBlockRows + i] = 0;
  };
  Statistics statistics;
  std::vector<double> next(model.coordinate_count());
  // Moments about a distant location can cancel to nothing. A second step takes them about the right one.
  for (int step = 0; step <= family.steps_to_start(); ++step) {
    arena.weighted.statistics(model, {.guide = guide}, statistics);
    model.evaluate(statistics);
    model.maximise(statistics, Step::plain, next.data());
    model.write(next.data());
    if (step + 1 >= family.steps_to_start() && !has_degenerated(model, statistics, arena.evidence)) break;
  }
  return model;
}

}  // namespace bellmix
