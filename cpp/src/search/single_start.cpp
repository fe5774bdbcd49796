#include "search/single_start.hpp"

#include <algorithm>
#include <cmath>

#include "search/policy.hpp"
#include "search/trial.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

using namespace policy::single;  // NOLINT(google-build-using-namespace)

// A narrow law with heavy tails at one row of the sample, or at the centre.
Model narrow_start(const Problem& problem, std::optional<size_t> row) {
  Model model = problem.start;
  Family& family = *model.terms()[0].part;
  const Group& group = family.group();
  std::vector<double> loc;
  std::vector<double> scale;
  for (size_t j = 0; j < group.columns.size(); ++j) {
    const ColumnProfile& column = group.profiles[j];
    const double cell = row ? problem.data.glance().column(group.columns[j])[*row] : kNaN;
    loc.push_back(std::isnan(cell) ? column.centre : cell);
    const double deviation = std::min(column.spread * kNarrowShare, column.local_spread);
    scale.push_back(group.settings.multivariate ? std::clamp(square(deviation), 1e-300, 1e300)
                                                : std::max(deviation, 1e-300));
  }
  for (const auto& [name, role] : family.kind().parameters) {
    if (role == Role::location) family.assign(0, {std::string(name), loc});
    if (is_scale(role)) family.assign(0, {std::string(name), scale});
    if (role == Role::tail) family.assign(0, {std::string(name), kNarrowDf});
  }
  model.restore_held();
  return model;
}

}  // namespace

Model single_start(const Problem& problem) {
  const Family& family = *problem.start.terms()[0].part;
  const RunOptions& options = problem.runs;
  if (!family.kind().index_of(Role::tail) || family.group().columns.size() > kMostColumns) return problem.start;
  const Sample& sample = problem.data.glance();
  const MemorySource rows(sample.rows());
  const Evidence evidence = evidence_of(sample);
  TrialLimits limits{options.at_most(kIterations), policy::runs::kPrecision};
  const auto end_of = [&](Model start) {
    Ascent run(std::move(start), rows, problem.runs.accelerate);
    return run_trial(run, evidence, limits);
  };
  Optimum best = end_of(problem.start);
  const auto holds_scale = [&](const HeldParameter& held) { return is_scale(family.kind().role_of(held.value.name)); };
  const bool scale_is_held = std::ranges::any_of(problem.specification().held, holds_scale);
  const size_t others = options.n_init.value_or(scale_is_held ? kStartsIfScaleHeld : kStarts) - 1;
  Stream stream(options.seed);
  for (size_t i = 0; i < others; ++i) {
    if (best.is_sound()) limits.bar = best.value();
    const size_t row = sample.size() < others ? i % sample.size() : stream.below(sample.size());
    Optimum other = end_of(narrow_start(problem, i == 0 ? std::nullopt : std::optional(row)));
    if (other.beats(best, policy::runs::kSameOptimum)) best = std::move(other);
  }
  return std::move(best.model);
}

}  // namespace bellmix
