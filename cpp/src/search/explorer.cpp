#include "search/explorer.hpp"

#include <algorithm>

#include "search/known_labels.hpp"

namespace bellmix {

using namespace policy;  // NOLINT(google-build-using-namespace)

void Explorer::keep_runs_within(const Budget& allowed) {
  const auto affordable = static_cast<size_t>(budget::kRunShare * allowed.most_cost / pass_cost());
  if (allowed.may_conclude) iterations_ = std::min(iterations_, std::max(affordable, runs::kLeastIterations));
}

void Explorer::try_models(const std::vector<Model>& models) {
  run_wave(models.size(), [&](size_t i) { return models[i]; });
}

void Explorer::follow(const Model& lead) {
  try_models({lead});
  if (!finalists_[0].is_sound()) try_repairs(repairs::kToMendLead);
}

// A start with two components in one cluster creeps for many steps, so among many components it is mended first.
void Explorer::begin(const Budget& allowed) {
  const size_t iterations = iterations_;
  const bool mends_early = allowed.may_conclude && problem_.components() >= budget::kFewComponents;
  if (mends_early) iterations_ = runs::kFirstLook / 2;
  try_starts(std::min(verdict::kFirstStarts, allowed.most_starts));
  while (mends_early && !finalists_[0].finished && cost_ < allowed.most_cost && try_clear_repairs()) {
  }
  iterations_ = iterations;
  if (!mends_early || finalists_[0].finished) return;
  run_wave(1, [&](size_t /*i*/) { return finalists_[0].model; }, true);
  hits_ = 1;
}

double Explorer::surge_cost(const Budget& allowed) const {
  const double added = std::max(budget::kSurge * budget::kFlat * share_of_budget(problem_),
                                allowed.most_starts > 0 ? budget::kMostSurgePasses * pass_cost() : 0);
  return std::min(budget::kSurge * allowed.most_cost, allowed.most_cost + added);
}

void Explorer::explore(const Budget& allowed) {
  if (finalists_.empty()) begin(allowed);
  size_t idle = 0;  // waves since the last gain
  bool surging = false;
  while (!problem_.runs.is_stopped()) {
    const bool spent = cost_ >= (surging ? surge_cost(allowed) : allowed.most_cost) ||
                       (idle >= allowed.patience && cost_ >= allowed.least_cost);
    const bool owes_a_look = repair_count_ == 0 && allowed.patience > 0 && allowed.may_conclude && can_repair();
    if (spent && starts_ >= allowed.least_starts && !owes_a_look) return;
    if (const Verdict found = judge(allowed); found != Verdict::open) {
      finalists_.erase(finalists_.begin() + 1, finalists_.end());
      finalists_[0].verdict = found;
      return;
    }
    if (wants_only_cuts(allowed)) {
      repairs_.value().drop_moves();
      examined_repairs();
      continue;
    }
    const double before = finalists_[0].value();
    bool improved = allowed.may_conclude && try_clear_repairs();
    if (!improved) {
      const bool wants_starts =
          starts_ < allowed.most_starts && (hits_ < budget::kEnoughHits || cost_ < allowed.least_cost);
      const bool starts_turn = idle % 2 == 1 || problem_.components() < budget::kFewComponents || !can_repair();
      const bool starting = starts_ < allowed.least_starts || (wants_starts && starts_turn);
      if (!starting && !can_repair()) return;
      improved = starting && try_starts(std::min(kWave - starts_ % kWave, allowed.most_starts - starts_));
      const bool may_end = starting && judge(allowed) != Verdict::open;
      improved = (!spent && !may_end && try_repairs(kWave)) || improved;
    }
    idle = improved ? 0 : idle + 1;
    if (improved)
      surging =
          finalists_[0].value() - before > real(problem_.start.free_parameters()) / real(problem_.components() / 8 + 1);
    surging = surging && idle < budget::kSurgeWaves;
  }
}

void Explorer::reassign_rows(const Budget& allowed) {
  const Model& first = finalists_[0].model;
  const Family& family = *first.terms()[0].part;
  const double fewest = std::ranges::min(first.weights()) * sample().total_weight();
  if (!family.group().has_correlations() || fewest >= family.rows_needed() || !can_repair() ||
      finalists_[0].verdict == Verdict::firm)
    return;
  const size_t patience = finalists_[0].verdict == Verdict::open ? budget::kLeastPatience : 1;
  const Verdict verdict = finalists_[0].verdict;
  for (size_t wave = 0, idle = 0; wave < budget::kMostFoldWaves && idle < patience; ++wave) {
    const bool improved = run_wave(kWave, [&](size_t fold) {
      Stream stream = stream_.branch(wave).branch(kWave);
      std::vector<size_t> kept;
      for (size_t row = 0; row < sample().size(); ++row) {
        if (stream.below(kWave) != fold || row < 2) kept.push_back(row);
      }
      const Arena others(sample().subset(kept, std::vector<double>(kept.size(), 1.0)));
      Ascent run(finalists_[0].model, others.weighted, false);
      run.step();
      return run.model();
    });
    idle = improved ? 0 : idle + 1;
    finalists_[0].verdict = verdict;
    if (cost_ > (improved ? surge_cost(allowed) : allowed.most_cost) || problem_.runs.is_stopped()) return;
  }
}

const Embedding& Explorer::points(Metric metric) {
  std::optional<Embedding>& points = embeddings_.at(static_cast<size_t>(metric));
  if (!points) points.emplace(sample(), problem_.specification(), metric);
  return *points;
}

bool Explorer::try_starts(size_t count) {
  const size_t first = std::exchange(starts_, starts_ + count);
  const auto style = [&](size_t i) { return starts::kStyles.at((first + i) % starts::kStyles.size()); };
  for (size_t i = 0; i < count; ++i) points(style(i).metric);
  cost_ += budget::kPassesToStart * pass_cost() * real(count);
  return run_wave(
      count,
      [&](size_t i) {
        Stream stream = stream_.branch(first + i);
        const size_t components = problem_.components();
        // With a background, every other start leaves it a cell of its own.
        const size_t cells = (first + i) % 2 == 1 ? problem_.start.components() : components;
        std::vector<int> labels = partition(points(style(i).metric), cells, style(i).seeding, stream);
        const size_t turn = cells > components ? stream.below(cells) : 0;
        for (size_t row = 0; turn > 0 && row < labels.size(); ++row)
          labels[row] = static_cast<int>((static_cast<size_t>(labels[row]) + turn) % cells);
        return impose_partition(problem_.start, arena_, labels, cells);
      },
      true);
}

bool Explorer::can_repair() const {
  return problem_.components() > 1 && !finalists_.empty() &&
         (finalists_[0].finished || problem_.runs.max_iter.value_or(SIZE_MAX) > repairs::kTooFewIterations);
}

Repairs& Explorer::examined_repairs() {
  if (!repairs_) {
    repairs_.emplace(problem_, arena_, points(Metric::spread), finalists_[0], stream_.branch(~repair_count_++),
                     first_round_ + quiet_rounds_);
  }
  if (repairs_->examine())
    quiet_rounds_ = repairs_->findings().best_gain < repairs_->findings().chance ? quiet_rounds_ + 1 : 0;
  cost_ += repairs_->take_cost();
  return *repairs_;
}

bool Explorer::try_repairs(size_t count) {
  if (!can_repair()) return false;
  const std::vector<Model> models = examined_repairs().propose(count);
  cost_ += repairs_.value().take_cost() + budget::kRepairOverhead;
  return run_wave(models.size(), [&](size_t i) { return models[i]; });
}

bool Explorer::try_clear_repairs() {
  std::optional<Model> model = can_repair() ? examined_repairs().propose_clear() : std::nullopt;
  return model && run_wave(1, [&](size_t /*i*/) { return std::move(*model); });
}

double Explorer::bar_under(const Optimum& rival) const {
  return rival.is_sound() ? rival.value() - margin_ - runs::kSameOptimum : -kInf;
}

TrialLimits Explorer::limits(size_t iterations) const {
  return {problem_.runs.at_most(iterations), runs::kPrecision + margin_ / runs::kTiesPerPrecision,
          finalists_.empty() ? -kInf : bar_under(finalists_[0])};
}

bool Explorer::run_wave(size_t count, FunctionRef<Model(size_t)> propose, bool fresh) {
  const auto make = [&](size_t i) { return matched_to_labels(propose(i), sample()); };
  std::vector<std::optional<Ascent>> runs(count);
  std::vector<std::optional<Optimum>> ends(count);
  const bool in_turn = pass_cost() > budget::kLongPass;
  std::vector<std::optional<Model>> starts(count);
  if (in_turn) parallel_for(count, kInf, [&](size_t i) { starts[i] = make(i); });
  const auto advance = [&](std::span<const size_t> which, const TrialLimits& until) {
    parallel_for(which.size(), in_turn ? 0 : 20 * pass_cost() * real(which.size()), [&](size_t at) {
      const size_t i = which[at];
      if (!runs[i])
        runs[i].emplace(starts[i] ? std::move(*starts[i]) : make(i), arena_.weighted, problem_.runs.accelerate);
      ends[i] = run_trial(runs[i].value(), arena_.evidence, until);
    });
  };
  std::vector<size_t> order = first_indices(count);
  double bar = -kInf;
  if (count > 1 && limits(0).bar == -kInf) {
    advance(order, limits(in_turn ? policy::runs::kFirstLook / 2 : policy::runs::kFirstLook));
    std::ranges::stable_sort(order, [&](size_t a, size_t b) { return ends[a].value().beats(ends[b].value()); });
    bar = bar_under(ends[order[0]].value());
  }
  bool improved = false;
  const size_t together = in_turn ? 1 : count;
  for (size_t at = 0; at < count; at += together) {
    const std::span<const size_t> group = std::span(order).subspan(at, together);
    TrialLimits until = limits(iterations_);
    until.bar = std::max(until.bar, bar);
    advance(group, until);
    for (const size_t i : group) {
      cost_ += real(runs[i].value().passes()) * pass_cost();
      runs[i].reset();
      improved = enter(std::move(ends[i].value()), fresh) || improved;
    }
  }
  if (problem_.runs.watcher && !finalists_.empty())
    problem_.runs.watcher->report(finalists_[0].evaluation.log_likelihood * problem_.data.n_samples() /
                                  sample().total_weight());
  return improved;
}

bool Explorer::enter(Optimum optimum, bool fresh) {
  const double same = runs::kSameOptimum + margin_ / runs::kTiesPerSameOptimum;
  const bool improves = finalists_.empty() || optimum.beats(finalists_[0], same);
  if (improves) {
    if (repairs_ && optimum.beats(finalists_[0], repairs_->findings().chance)) quiet_rounds_ = 0;
    hits_ = 0;
    repairs_.reset();
  }
  if (fresh && (improves || !finalists_[0].beats(optimum, same))) ++hits_;
  finalists_.insert(std::ranges::find_if(finalists_, [&](const Optimum& other) { return optimum.beats(other); }),
                    std::move(optimum));
  for (size_t i = 1; i < finalists_.size();) {
    const bool kept = i < runs::kFinalists && finalists_[i - 1].beats(finalists_[i], same) &&
                      !finalists_[0].beats(finalists_[i], margin_);
    if (kept) {
      ++i;
    } else {
      finalists_.erase(finalists_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  return improves;
}

}  // namespace bellmix
