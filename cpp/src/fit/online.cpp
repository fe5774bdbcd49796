#include <algorithm>
#include <cmath>

#include "families/arguments.hpp"
#include "fit/options.hpp"
#include "fit/problem.hpp"
#include "models/calls.hpp"

namespace bellmix {

OnlineFit update_mixture(const OnlineFit& state, const DataView& batch, const FitOptions& options) {
  const Mixture& current = state.model;
  const size_t width = current.dimension();
  const size_t components = current.weights().size() - (options.background ? 1 : 0);
  check_columns(current, batch);
  finite_positive_number({"weight_seen", state.weight_seen});
  FitOptions step = options;
  step.init = current;
  check_request(step, width, components);
  std::vector<size_t> radians_by_default;
  for (size_t j = 0; j < width; ++j) {
    const std::optional<Turn> turn = current.turn(j);
    if (!turn || step.circle.period || step.angles[j].period) continue;
    step.angles[j].period = turn->period;
    if (turn->period == Turn{}.period) radians_by_default.push_back(j);
  }

  // A batch may be a single row, so the columns are judged by draws from the model.
  const size_t rows = std::max(256 + 2 * width, components);
  const std::vector<double> draws = current.rvs(rows, 0);
  MemorySource stand_in({{draws.data(), rows, width}});
  const Dataset data(stand_in, current.is_multivariate(), current.columns());
  const Problem problem(data, components, step);

  const MemorySource source({batch, options.sample_weight});
  const Summary summary = source.summary();
  data.check_values(summary.counts);
  for (const size_t j : radians_by_default)
    resolve_turn({}, std::max(-summary.columns[j].low, summary.columns[j].high), false, "X");
  if (summary.counts.usable_rows == 0) return state;

  Model model = problem.start();
  Statistics statistics;
  source.statistics(model, {}, statistics);
  if (!(statistics.log_likelihood() > -1e300)) fail("some rows of X have zero density under the model");
  const double weight = statistics.total_weight();
  const double share = std::pow(weight / (state.weight_seen + weight), components > 1 ? 0.7 : 1);
  model.add_expected(weight * (1 - share) / share, statistics);
  std::vector<double> next(model.coordinate_count());
  model.maximise(statistics, Step::bold, next.data());
  if (!model.write(next.data())) fail("the update left the range of float64: rescale X");
  return {Mixture(Mixture(problem.components_of(model), problem.weights_of(model)).with_columns(current.columns())),
          state.weight_seen + weight};
}

}  // namespace bellmix
