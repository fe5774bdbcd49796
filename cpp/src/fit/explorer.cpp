#include "fit/explorer.hpp"

#include <algorithm>

namespace bellmix {
namespace {

constexpr size_t kFinalists = 4;
constexpr size_t kFirstLook = 10;    // iterations before the first wave is ranked
constexpr double kPrecision = 0.01;  // in log-likelihood
constexpr double kSameOptimum = 0.02;

struct StartStyle {
  Metric metric;
  Seeding seeding;
};
constexpr std::array kStyles = {
    StartStyle{Metric::spread, Seeding::k_means},       StartStyle{Metric::whitened, Seeding::k_means},
    StartStyle{Metric::local, Seeding::k_means},        StartStyle{Metric::whitened, Seeding::random_rows},
    StartStyle{Metric::spread, Seeding::random_rows},   StartStyle{Metric::whitened, Seeding::k_means},
    StartStyle{Metric::whitened, Seeding::random_rows}, StartStyle{Metric::whitened, Seeding::scattered},
    StartStyle{Metric::spread, Seeding::crowd},         StartStyle{Metric::whitened, Seeding::random_rows},
    StartStyle{Metric::spread, Seeding::k_means},       StartStyle{Metric::whitened, Seeding::neighbourhood},
    StartStyle{Metric::whitened, Seeding::crowd}};

}  // namespace

void Explorer::try_models(const std::vector<Model>& models) {
  run_wave(models.size(), [&](size_t i) { return models[i]; });
}

void Explorer::follow(const Model& lead) {
  try_models({lead});
  if (!finalists_[0].is_sound()) try_repairs(2);
}

void Explorer::explore(const Budget& budget) {
  size_t idle = 0;       // waves since the last gain
  bool surging = false;  // a large gain shows that the search is far from done, whatever it has cost
  for (;;) {
    const bool spent = cycles_ >= budget.most_cycles * (surging ? 8 : 1) ||
                       (idle >= budget.patience && cycles_ >= budget.least_cycles);
    if (spent && starts_ >= budget.least_starts) return;
    const double before = finalists_.empty() ? -kInf : finalists_[0].log_likelihood;
    const bool wants_starts = starts_ < budget.most_starts && (hits_ < 4 || cycles_ < budget.least_cycles);
    const bool starts_turn = idle % 2 == 1 || problem_.components() < 4 || !can_repair();
    const bool starting = starts_ < budget.least_starts || (wants_starts && starts_turn);
    if (!starting && !can_repair()) return;
    bool improved = starting && try_starts(std::min(kWave, budget.most_starts - starts_));
    improved = (!spent && try_repairs(kWave)) || improved;
    idle = improved ? 0 : idle + 1;
    if (improved) surging = finalists_[0].log_likelihood - before > real(problem_.start().free_parameters());
    surging = surging && idle < 2;
  }
}

const Embedding& Explorer::points(Metric metric) {
  std::optional<Embedding>& points = embeddings_.at(static_cast<size_t>(metric));
  if (!points) points.emplace(sample(), problem_.start(), metric);
  return *points;
}

bool Explorer::try_starts(size_t count) {
  const size_t first = std::exchange(starts_, starts_ + count);
  const auto style = [&](size_t i) { return kStyles.at((first + i) % kStyles.size()); };
  for (size_t i = 0; i < count; ++i) points(style(i).metric);
  cycles_ += 5 * pass_cycles() * real(count);
  return run_wave(
      count,
      [&](size_t i) {
        Stream stream = stream_.branch(first + i);
        const size_t components = problem_.components();
        // With a background, every other start leaves it a cell of its own.
        const size_t cells = (first + i) % 2 == 1 ? problem_.start().components() : components;
        std::vector<int> labels = partition(points(style(i).metric), cells, style(i).seeding, stream);
        const size_t turn = cells > components ? stream.below(cells) : 0;
        for (size_t row = 0; turn > 0 && row < labels.size(); ++row)
          labels[row] = static_cast<int>((static_cast<size_t>(labels[row]) + turn) % cells);
        return impose_partition(problem_.start(), arena_, labels, cells);
      },
      true);
}

bool Explorer::can_repair() const {
  return problem_.components() > 1 && !finalists_.empty() &&
         (finalists_[0].finished || problem_.options().max_iter.value_or(SIZE_MAX) > 20);
}

bool Explorer::try_repairs(size_t count) {
  if (!can_repair()) return false;
  if (!repairs_)
    repairs_.emplace(problem_, arena_, points(Metric::spread), finalists_[0], stream_.branch(~repair_count_++));
  const std::vector<Model> models = repairs_->propose(count);
  cycles_ += repairs_->take_cycles() + 1e4;
  return run_wave(models.size(), [&](size_t i) { return models[i]; });
}

double Explorer::bar_under(const Optimum& rival) const {
  return rival.is_sound() ? rival.log_likelihood - margin_ - kSameOptimum : -kInf;
}

TrialLimits Explorer::limits(size_t iterations) const {
  return {std::min(iterations, problem_.options().max_iter.value_or(iterations)), kPrecision + margin_ / 50,
          finalists_.empty() ? -kInf : bar_under(finalists_[0])};
}

bool Explorer::run_wave(size_t count, FunctionRef<Model(size_t)> make, bool fresh) {
  std::vector<std::optional<Ascent>> runs(count);
  std::vector<std::optional<Optimum>> ends(count);
  // Long passes use all threads themselves, and then each run can face the best before it.
  const bool in_turn = pass_cycles() > 4e6;
  std::vector<std::optional<Model>> starts(count);
  if (in_turn) parallel_for(count, kInf, [&](size_t i) { starts[i] = make(i); });
  const auto advance = [&](std::span<const size_t> which, const TrialLimits& until) {
    parallel_for(which.size(), in_turn ? 0 : 20 * pass_cycles() * real(which.size()), [&](size_t at) {
      const size_t i = which[at];
      if (!runs[i])
        runs[i].emplace(starts[i] ? std::move(*starts[i]) : make(i), arena_.weighted, problem_.accelerates());
      ends[i] = run_trial(runs[i].value(), arena_.evidence, until);
    });
  };
  std::vector<size_t> order = first_indices(count);
  double bar = -kInf;
  if (count > 1 && limits(0).bar == -kInf) {
    advance(order, limits(in_turn ? kFirstLook / 2 : kFirstLook));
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
      cycles_ += real(runs[i].value().passes()) * pass_cycles();
      runs[i].reset();
      improved = enter(std::move(ends[i].value()), fresh) || improved;
    }
  }
  return improved;
}

bool Explorer::enter(Optimum optimum, bool fresh) {
  const double same = kSameOptimum + margin_ / 20;
  const bool improves = finalists_.empty() || optimum.beats(finalists_[0], same);
  if (improves) {
    hits_ = 0;
    repairs_.reset();
  }
  if (fresh && (improves || !finalists_[0].beats(optimum, same))) ++hits_;
  finalists_.insert(std::ranges::find_if(finalists_, [&](const Optimum& other) { return optimum.beats(other); }),
                    std::move(optimum));
  for (size_t i = 1; i < finalists_.size();) {
    const bool kept =
        i < kFinalists && finalists_[i - 1].beats(finalists_[i], same) && !finalists_[0].beats(finalists_[i], margin_);
    if (kept) {
      ++i;
    } else {
      finalists_.erase(finalists_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  return improves;
}

}  // namespace bellmix
