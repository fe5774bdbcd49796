#include "inference/pruning.hpp"

#include <algorithm>

#include "search/policy.hpp"
#include "search/trial.hpp"

namespace bellmix {
namespace {

using namespace policy::pruning;  // NOLINT(google-build-using-namespace)

Model by_falling_weight(const Model& model) {
  std::vector<size_t> order = first_indices(model.components());
  std::ranges::stable_sort(order, std::greater(), [&](size_t k) { return model.joint().log_weights()[k]; });
  return model.reordered(order);
}

// Those with some rows, the least missed first.
std::vector<size_t> live_components(const Problem& problem, const Model& model) {
  Statistics statistics;
  problem.data.source().statistics(model, {.removal_costs = true}, statistics);
  std::vector<size_t> live = first_indices(model.components());
  std::erase_if(live, [&](size_t k) { return statistics.totals()[k] < kLiveRows; });
  std::ranges::stable_sort(live, {}, [&](size_t k) { return statistics.removal_costs()[k]; });
  return live;
}

}  // namespace

Model pruned(const Problem& problem, const Model& start) {
  const Evidence evidence = evidence_of(problem.data);
  const auto end_of = [&](const Model& model, double bar) {
    Ascent run(by_falling_weight(model), problem.data.source(), true);
    return run_trial(run, evidence, {problem.runs.at_most(kIterations), kPrecision, bar});
  };
  Optimum best = end_of(start, -kInf);
  bool improved = true;
  for (size_t round = 0; round < start.components() && std::exchange(improved, false); ++round) {
    const std::vector<size_t> live = live_components(problem, best.model);
    for (size_t i = 0; i < std::min(live.size(), kTries) && live.size() > 1 && !improved; ++i) {
      Model without = best.model;
      without.log_weights()[live[i]] = -kInf;
      without.prepare();
      Optimum end = end_of(without, best.value());
      improved = end.value() > best.value();
      if (improved) best = std::move(end);
    }
  }
  return by_falling_weight(best.model);
}

}  // namespace bellmix
