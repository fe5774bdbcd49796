#include "fit/single_start.hpp"

#include <algorithm>
#include <cmath>

#include "fit/trial.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

// In more columns, a t law cannot set aside more than a few percent of the rows.
constexpr size_t kMostColumns = 16;

// A narrow law with heavy tails at one row of the sample, or at the centre.
Model narrow_start(const Problem& problem, std::optional<size_t> row) {
  Model model = problem.start();
  Family& family = *model.terms()[0].part;
  const Group& group = family.group();
  std::vector<double> loc;
  std::vector<double> scale;
  for (size_t j = 0; j < group.columns.size(); ++j) {
    const ColumnProfile& column = group.profiles[j];
    const double cell = row ? problem.data().glance().column(group.columns[j])[*row] : kNaN;
    loc.push_back(std::isnan(cell) ? column.centre : cell);
    const double deviation = std::min(column.spread / 4, column.local_spread);
    scale.push_back(group.multivariate ? std::clamp(square(deviation), 1e-300, 1e300) : std::max(deviation, 1e-300));
  }
  family.assign(0, {"loc", loc});
  family.assign(0, {std::string(family.parameter_names()[1]), scale});
  family.assign(0, {"df", 1.0});
  problem.restore_held(model);
  return model;
}

}  // namespace

Model single_start(const Problem& problem) {
  const Family& family = *problem.start().terms()[0].part;
  const FitOptions& options = problem.options();
  if (family.group().family != "t" || family.group().columns.size() > kMostColumns) return problem.start();
  const Sample& sample = problem.data().glance();
  const MemorySource rows(sample.rows());
  const Evidence evidence = evidence_of(sample);
  TrialLimits limits{std::min<size_t>(options.max_iter.value_or(100), 100), 0.01};
  const auto end_of = [&](Model start) {
    Ascent run(std::move(start), rows, problem.accelerates());
    return run_trial(run, evidence, limits);
  };
  Optimum best = end_of(problem.start());
  // Under a narrow held scale, every clump of rows is a peak.
  const size_t others = options.n_init.value_or(family.is_held(0, 1) ? 33 : 4) - 1;
  Stream stream(options.seed);
  for (size_t i = 0; i < others; ++i) {
    if (best.is_sound()) limits.bar = best.log_likelihood;
    const size_t row = sample.size() < others ? i % sample.size() : stream.below(sample.size());
    Optimum other = end_of(narrow_start(problem, i == 0 ? std::nullopt : std::optional(row)));
    if (other.beats(best, 0.02)) best = std::move(other);
  }
  return std::move(best.model);
}

}  // namespace bellmix
