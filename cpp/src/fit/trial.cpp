#include "fit/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace bellmix {
namespace {

// A run is hopeless if this many times its recent gain would not reach the bar.
constexpr double kOptimism = 6;
constexpr size_t kRecent = 4;

}  // namespace

Arena::Arena(Sample rows) : sample(std::move(rows)), weighted(sample.rows()), evidence(evidence_of(sample)) {}

Optimum run_trial(Ascent& run, const Evidence& evidence, const TrialLimits& limits) {
  std::array<double, kRecent> earlier{};
  earlier.fill(-kInf);
  int degenerate_steps = 0;
  while (run.iterations() < limits.iterations && run.remaining_gain() >= limits.precision && degenerate_steps < 3) {
    const double recent_gain = run.log_likelihood() - earlier.at(run.iterations() % kRecent);
    if (run.log_likelihood() + std::min(kOptimism * recent_gain, 4 * run.remaining_gain()) < limits.bar) break;
    earlier.at(run.iterations() % kRecent) = run.log_likelihood();
    run.step();
    // Without a sound rival, a degenerate run may be the best there is.
    degenerate_steps = limits.bar > -kInf && has_degenerated(run.model(), run.statistics()) ? degenerate_steps + 1 : 0;
  }
  return {run.model(), run.log_likelihood(), collapsed_components(run.model(), run.statistics(), evidence),
          run.remaining_gain() < limits.precision};
}

Model impose_partition(Model model, const Arena& arena, const std::vector<int>& labels, size_t labelled) {
  const size_t components = model.components();
  std::vector<double> counts(labelled, 0.0);
  for (const int label : labels) ++counts[static_cast<size_t>(label)];
  // A cell too small to have a shape borrows one from all the rows.
  const double enough =
      std::min(real(arena.sample.width()), real(model.terms()[0].part->stride()) / real(arena.sample.width()) * 2) + 2;
  std::vector<double> elsewhere(components, std::log(0.05));
  for (size_t k = 0; k < labelled; ++k) elsewhere[k] = counts[k] < enough ? -std::log(real(labels.size())) : -kInf;
  const auto guide = [&](size_t first, size_t rows, double* joint) {
    kernels().fill_columns(elsewhere.data(), components, round_up(rows, kRowMultiple), joint);
    for (size_t i = 0; i < rows; ++i) joint[static_cast<size_t>(labels[first + i]) * kBlockRows + i] = 0;
  };
  Statistics statistics;
  std::vector<double> next(model.coordinate_count());
  // Moments about a distant location can cancel to nothing. A second step takes them about the right one.
  for (int step = 0; step < 2; ++step) {
    arena.weighted.statistics(model, {.guide = guide}, statistics);
    model.maximise(statistics, Step::plain, next.data());
    model.write(next.data());
    if (!has_degenerated(model, statistics)) break;
  }
  return model;
}

}  // namespace bellmix
