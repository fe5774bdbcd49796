#include "fit/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "families/registry.hpp"
#include "fit/explorer.hpp"

namespace bellmix {
namespace {

constexpr size_t kMostCells = size_t{1} << 22;  // in a sample

Budget budget_for(const Problem& problem, Effort effort, bool has_lead, double sample_pass) {
  const double full_pass = problem.start().joint().cycles_per_row() * real(problem.data().usable_rows());
  const double most = std::max({6e8, 200 * sample_pass, 40 * full_pass});
  const size_t patience = 2 + std::min<size_t>(problem.components(), 8);
  if (const std::optional<size_t> starts = problem.options().n_init) {
    return {*starts, *starts, std::min(patience, 1 + *starts / 2), 0, most};
  }
  if (effort == Effort::quick) return has_lead ? Budget{1, 1, 0, 0, most / 8} : Budget{kWave, kWave, 1, 0, most / 8};
  if (effort == Effort::pilot) return {kWave, kWave, 2, 0, most / 2};
  return {2 * kWave, SIZE_MAX, patience, problem.components() == 2 ? 5e6 : 8e6, most};
}

std::vector<Model> models_of(std::vector<Optimum>& optima, std::vector<Model> models) {
  for (Optimum& optimum : optima) models.push_back(std::move(optimum.model));
  return models;
}

// Runs the finalists on all rows until one is clearly ahead.
Model race_on_all_rows(const Problem& problem, std::vector<Model> models) {
  if (models.size() == 1) return std::move(models[0]);
  const Dataset& data = problem.data();
  TrialLimits limits{std::min<size_t>(40, problem.options().max_iter.value_or(40)), 1e-7 * data.n_samples()};
  std::optional<Optimum> best;
  for (Model& model : models) {
    Ascent run(std::move(model), data.source(), problem.accelerates());
    Optimum end = run_trial(run, evidence_of(data), limits);
    if (!best || end.beats(*best)) best = std::move(end);
    if (best->is_sound()) limits.bar = best->log_likelihood;
  }
  return std::move(best.value().model);
}

// Enough rows for every component to show its shape, or all rows if that is not many more.
size_t first_sample_size(const Problem& problem) {
  const size_t each = std::clamp<size_t>(4 * problem.start().free_parameters() / problem.components(), 100,
                                         30 * problem.data().width() + 100);
  const size_t size = std::max<size_t>(4096, problem.components() * each);
  return problem.data().usable_rows() <= 3 * size ? problem.data().usable_rows() : size;
}

// A sixteenth of the rows, or as many as make a pass of under a millisecond.
size_t second_sample_size(const Problem& problem, size_t first) {
  const size_t rows = problem.data().usable_rows();
  const size_t width = problem.data().width();
  const size_t cheap = std::min(static_cast<size_t>(2e6 / problem.start().joint().cycles_per_row()), kMostCells / 64);
  if (rows <= std::max(10 * first, 2 * cheap) && rows * width <= kMostCells) return rows;
  return std::clamp(std::max(rows / 16, cheap), first, std::max(first, kMostCells / std::max<size_t>(width, 64)));
}

// With many columns, a free matrix for each component fits whatever rows it starts with, and EM stays there. Simpler
// forms can still move, so their optima are tried too.
std::vector<Model> pilots(const Problem& problem, Effort effort) {
  const std::vector<Model::Term>& terms = problem.start().terms();
  const bool applies = std::ranges::any_of(terms, [](const Model::Term& term) {
    const Group& group = term.part->group();
    return family_named(group.family).support == Support::line && group.covariance_type == CovarianceType::full &&
           group.columns.size() >= 7;
  });
  std::vector<Model> models;
  if (!applies || effort != Effort::full || problem.options().n_init) return models;
  for (const CovarianceType form : {CovarianceType::tied, CovarianceType::diag}) {
    const Problem simpler = problem.in_form(form);
    models.push_back(problem.adopted(simpler, search_for_start(simpler, Effort::pilot, nullptr).model));
  }
  return models;
}

}  // namespace

Start search_for_start(const Problem& problem, Effort effort, const Model* lead) {
  const Dataset& data = problem.data();
  const size_t rows = data.usable_rows();
  const double parameters = real(problem.start().free_parameters());
  Stream stream = Stream(problem.options().seed).branch(effort == Effort::thorough ? 1 : 0);
  const auto rules_at = [&](size_t size) -> Rules {
    if (size == rows) return {0, 200};
    // Chance moves the difference between two optima by about the root of their parameters. With few rows for each
    // parameter, long runs only fit the sample's noise.
    return {2 * std::sqrt(parameters), std::clamp<size_t>(static_cast<size_t>(4 * real(size) / parameters), 12, 100)};
  };
  std::vector<Model> others = pilots(problem, effort);

  size_t size = first_sample_size(problem);
  if (effort == Effort::thorough) size = std::clamp(kMostCells / std::max<size_t>(data.width(), 32), size, rows);
  Explorer first(problem, data.sample(size, stream.next()), rules_at(size), stream.branch(1));
  const Budget budget = budget_for(problem, effort, lead != nullptr, first.pass_cycles());
  if (lead != nullptr) first.follow(problem.extended(*lead));
  // Held values can make a start of their own.
  if (!problem.options().fixed.empty()) first.try_models({problem.start()});
  if (size == rows) first.try_models(others);
  first.explore(budget);
  if (size == rows || effort == Effort::thorough)
    return {std::move(first.finalists()[0].model), first.finalists()[0].is_sound()};

  // A larger sample holds the rows that the best model explains worst, so repairs can find what the first one missed.
  size = second_sample_size(problem, size);
  const std::uint64_t seed = stream.next();
  Explorer second(problem,
                  size == rows ? data.sample(size, seed)
                               : data.sample_surprises(size, seed, first.finalists()[0].model, first.sample()),
                  rules_at(size), stream.branch(2));
  second.try_models(models_of(first.finalists(), std::move(others)));
  second.explore(
      {0, 0, std::min<size_t>(budget.patience, 3), 0, std::max(budget.most_cycles / 2, 160 * second.pass_cycles())});
  const bool sound = first.finalists()[0].is_sound() || second.finalists()[0].is_sound();
  if (effort == Effort::pilot) return {std::move(second.finalists()[0].model), sound};
  return {race_on_all_rows(problem, models_of(second.finalists(), {})), sound};
}

}  // namespace bellmix
