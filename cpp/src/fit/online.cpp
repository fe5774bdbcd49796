#include <algorithm>
#include <cmath>

#include "bellmix/runtime.hpp"
#include "data/turns.hpp"
#include "distributions/calls.hpp"
#include "fit/conversion.hpp"
#include "fit/options.hpp"
#include "fit/stand_ins.hpp"
#include "fit/translate.hpp"
#include "support/arguments.hpp"

namespace bellmix {

OnlineFit update_mixture(const OnlineFit& state, const DataArgument& batch, const FitOptions& options) {
  const ThreadScope threads(options.threads);
  const size_t width = state.model.dimension();
  const size_t components = state.model.weights().size() - (options.background ? 1 : 0);
  check_columns(state.model, batch);
  if (options.labels) fail("an online update takes no labels");
  finite_positive_number({"weight_seen", state.weight_seen});
  const MemorySource source(Observations(batch, options.sample_weight));
  const Summary summary = source.summary();
  check_values(summary.counts, state.model.is_multivariate(), state.model.columns());
  const auto named = [&](const std::vector<Distribution>& parts, const std::vector<double>& weights) {
    return Mixture(Mixture(parts, weights).with_columns(state.model.columns()));
  };
  // A column that has just begun to vary is scored at the batch's spread, and the rows before add none to it.
  const StandIns stand_ins = stand_ins_of(state, batch, options);
  const Mixture current = stand_ins.lifted.empty() ? state.model
                                                   : named(with_deviations(state.model.components(), stand_ins.lifted),
                                                           state.model.weights());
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
  MemorySource stand_in(Observations({draws.data(), rows, width}));
  const Dataset data(stand_in, current.is_multivariate(), current.columns());
  Model model = problem_for(data, components, step).start;

  for (const size_t j : radians_by_default)
    resolve_turn({}, std::max(-summary.columns[j].low, summary.columns[j].high), false, "X");
  if (summary.counts.usable_rows == 0) return state;

  Statistics statistics;
  source.statistics(model, {}, statistics);
  if (!(statistics.log_likelihood() > -1e300)) fail("some rows of X have zero density under the model");
  const double weight = statistics.total_weight();
  const double share = std::pow(weight / (state.weight_seen + weight), components > 1 ? 0.7 : 1);
  std::optional<Model> past;
  if (!stand_ins.lifted.empty()) {
    assign_components(past.emplace(model), with_deviations(current.components(), stand_ins.lifted, 1e-9),
                      current.weights());
    past->prepare();
  }
  (past ? *past : model).add_expected(weight * (1 - share) / share, statistics);
  std::vector<double> next(model.coordinate_count());
  model.maximise(statistics, Step::bold, next.data());
  if (!model.write(next.data())) fail_numerically("the update left the range of float64: rescale X");
  OnlineFit updated{named(with_deviations(components_of(model, data.is_table()), stand_ins.kept), weights_of(model)),
                    state.weight_seen + weight};
  for (const auto& [column, deviation] : stand_ins.kept) updated.redundant_columns.push_back(column);
  return updated;
}

}  // namespace bellmix
