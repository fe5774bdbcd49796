#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "search/explorer.hpp"
#include "search/known_labels.hpp"

namespace bellmix {
namespace {

using namespace policy;  // NOLINT(google-build-using-namespace)

Budget budget_for(const Problem& problem, Effort effort, bool has_lead, double sample_pass) {
  const double full_pass = problem.start.search_cost() * real(problem.data.usable_rows());
  const double share = share_of_budget(problem);
  const double most =
      share * std::max({budget::kFlat, budget::kSamplePasses * sample_pass, budget::kFullPasses * full_pass});
  const size_t patience = budget::kLeastPatience + std::min(problem.components(), budget::kMostAddedPatience);
  if (const std::optional<size_t> starts = problem.runs.n_init) {
    return {*starts, *starts, std::min(patience, 1 + *starts / 2), 0, most, false};
  }
  if (effort == Effort::quick && has_lead) return {1, 1, 0, 0, most * budget::kQuickShare, false};
  if (effort == Effort::quick) return {kWave, kWave, 1, 0, most * budget::kQuickShare};
  if (effort == Effort::check)
    return {verdict::kFirstStarts, kWave, budget::kLeastPatience, 0,
            share * std::max(budget::kFlat, projection::kPassesAfter * sample_pass)};
  if (effort == Effort::pilot) return {kWave, kWave, budget::kLeastPatience, 0, most * budget::kPilotShare};
  const size_t starts =
      std::clamp(static_cast<size_t>(most / sample_pass / budget::kPassesPerStart), verdict::kFirstStarts, 2 * kWave);
  return {starts, SIZE_MAX, patience, problem.components() == 2 ? budget::kLeastForTwo : budget::kLeast, most};
}

Rules rules_at(const Problem& problem, size_t size) {
  if (size == problem.data.usable_rows()) return {0, runs::kIterationsOnAllRows};
  const double parameters = real(problem.start.free_parameters());
  const double iterations = runs::kIterationsPerRow * real(size) / parameters;
  return {samples::kTieInRoots * std::sqrt(parameters),
          static_cast<size_t>(std::clamp(iterations, real(runs::kLeastIterations), real(runs::kMostIterations)))};
}

std::vector<Model> models_of(std::vector<Optimum>& optima, std::vector<Model> models) {
  for (Optimum& optimum : optima) models.push_back(std::move(optimum.model));
  return models;
}

Optimum run_on_all_rows(const Problem& problem, Model start, size_t iterations, double bar) {
  const Dataset& data = problem.data;
  const double precision = std::max(runs::kRacePrecision * data.evidence(), runs::kPrecision);
  Ascent run(std::move(start), data.source(), problem.runs.accelerate && iterations > 0);
  Optimum end = run_trial(run, evidence_of(data), {problem.runs.at_most(iterations), precision, bar});
  end.statistics = std::make_shared<const Statistics>(run.statistics());
  return end;
}

// Runs the finalists until one is clearly ahead.
Optimum race_on_all_rows(const Problem& problem, std::vector<Optimum> finalists) {
  if (finalists.size() == 1) return std::move(finalists[0]);
  std::optional<Optimum> best;
  for (Optimum& finalist : finalists) {
    const double bar = best && best->is_sound() ? best->value() : -kInf;
    Optimum end = run_on_all_rows(problem, std::move(finalist.model), runs::kRaceIterations, bar);
    if (!best || end.beats(*best)) best = std::move(end);
  }
  return std::move(best.value());
}

size_t second_sample_size(const Problem& problem, size_t first, Verdict verdict) {
  const size_t rows = problem.data.usable_rows();
  const size_t width = problem.data.width();
  const size_t most = std::max(first, samples::kMostCells / std::max(width, samples::kLeastWidth));
  if (verdict == Verdict::firm) return std::clamp(rows / samples::kFirmSecondOneIn, first, most);
  const size_t cheap = std::min(static_cast<size_t>(samples::kCheapPass / problem.start.search_cost()),
                                samples::kMostCells / samples::kLeastWidth);
  if (rows <= std::max(samples::kWholeAtSecond * first, 2 * cheap) && rows * width <= samples::kMostCells) return rows;
  return std::clamp(std::max(rows / samples::kSecondOneIn, cheap), first, most);
}

// The start with the components of `lead`. One that is left over gets no weight.
Model extended(const Problem& problem, const Model& lead) {
  Model model = problem.start;
  const size_t known = lead.specification().components;
  model.copy_shared(lead);
  for (size_t k = 0; k < problem.components(); ++k) model.copy_component(k, lead, k % known);
  if (known < problem.components()) model.log_weights()[known] = -kInf;
  if (problem.specification().background) model.log_weights().back() = lead.joint().log_weights().back();
  model.restore_held();
  return model;
}

}  // namespace

size_t first_sample_size(const Problem& problem) {
  const size_t rows = problem.data.usable_rows();
  const size_t width = problem.data.width();
  const size_t each = std::clamp(samples::kRowsPerParameter * problem.start.free_parameters() / problem.components(),
                                 samples::kLeastRowsPerComponent,
                                 samples::kLeastRowsPerComponent + samples::kMostRowsPerColumn * width);
  const size_t times = problem.specification().objective() == Objective::likelihood ? samples::kLikelihoodTimes : 1;
  const size_t size = times * std::max(samples::kLeastRows, problem.components() * each);
  return rows <= (samples::kWholeAtFirst + times - 1) * size ? rows : size;
}

Optimum search_for_start(const Problem& problem, Effort effort, const Hints& hints) {
  const Dataset& data = problem.data;
  const size_t rows = data.usable_rows();
  Stream stream = Stream(problem.runs.seed).branch(0);
  std::vector<Model> others;
  others.reserve(hints.guesses.size());
  for (const Model& guess : hints.guesses) others.push_back(extended(problem, guess));
  const Model* lead = hints.lead;

  size_t size = first_sample_size(problem);
  // A sample would lose a rare cluster that a guess has.
  if (effort == Effort::follow && size < rows) {
    std::vector<Optimum> guesses;
    guesses.reserve(others.size());
    for (Model& guess : others) guesses.push_back({std::move(guess), {}});
    return race_on_all_rows(problem, std::move(guesses));
  }
  Rules rules = rules_at(problem, size);
  if (effort <= Effort::quick) rules.iterations = std::min(rules.iterations, runs::kQuickIterations);
  Explorer first(problem, data.sample(size, stream.next()), rules, stream.branch(1));
  if (effort == Effort::follow) {
    first.try_models(others);
    return std::move(first.finalists()[0]);
  }
  const Budget allowed = budget_for(problem, effort, lead != nullptr, first.pass_cost());
  first.keep_runs_within(allowed);
  if (lead != nullptr) first.follow(extended(problem, *lead));
  // Held values can make a start of their own.
  if (problem.specification().holds_for_one()) first.try_models({problem.start});
  if (problem.specification().is_labelled) first.try_models({start_from_labels(problem.start, first.sample())});
  if (size == rows || effort == Effort::check) first.try_models(others);
  first.explore(allowed);
  if (size == rows && (effort == Effort::full || effort == Effort::check) &&
      problem.specification().objective() == Objective::score)
    first.reassign_rows(allowed);
  if (size == rows || problem.runs.is_stopped()) return std::move(first.finalists()[0]);

  // A larger sample holds the rows that the best model explains worst, so repairs can find what the first one missed.
  const Verdict verdict = first.finalists()[0].verdict;
  size = second_sample_size(problem, size, verdict);
  const std::uint64_t seed = stream.next();
  rules = rules_at(problem, size);
  if (verdict != Verdict::open || problem.specification().objective() == Objective::score)
    rules.first_round = repairs::kRoundOfRareCells;
  Explorer second(problem,
                  size == rows ? data.sample(size, seed)
                               : data.sample_surprises(size, seed, first.finalists()[0].model, first.sample()),
                  rules, stream.branch(2));
  const double passes =
      std::clamp(budget::kLongSecond / second.pass_cost(), budget::kFullPasses, budget::kSecondPasses);
  const double most =
      std::max(allowed.most_cost * budget::kSecondShare, share_of_budget(problem) * passes * second.pass_cost());
  const Budget more{0,
                    0,
                    std::clamp<size_t>(allowed.patience, 1, budget::kSecondPatience),
                    0,
                    most,
                    !problem.runs.n_init,
                    verdict != Verdict::open};
  second.keep_runs_within(more);
  if (lead != nullptr) second.follow(extended(problem, *lead));
  second.try_models(models_of(first.finalists(), std::move(others)));
  second.explore(more);
  second.finalists()[0].verdict = std::max(second.finalists()[0].verdict, verdict);
  if (effort == Effort::pilot) return std::move(second.finalists()[0]);
  return race_on_all_rows(problem, std::move(second.finalists()));
}

Optimum look_at(const Problem& problem, Model model) { return run_on_all_rows(problem, std::move(model), 0, -kInf); }

Optimum climb(const Problem& problem, Model start) {
  return run_on_all_rows(problem, std::move(start), runs::kIterationsOnAllRows, -kInf);
}

}  // namespace bellmix
