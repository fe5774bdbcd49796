#include "fit/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "families/registry.hpp"
#include "fit/repair.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

constexpr size_t kWave = 4;  // runs made side by side; fixed, so that threads change no result
constexpr size_t kFinalists = 4;
constexpr size_t kMostCells = size_t{1} << 22;  // in a sample
constexpr size_t kFirstLook = 10;               // iterations before the first wave is ranked
constexpr double kPrecision = 0.01;             // in log-likelihood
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

// How long a search goes on. Work is counted in estimated cycles, never on a clock, so that results repeat.
struct Budget {
  size_t least_starts;
  size_t most_starts;
  size_t patience;  // waves without a gain
  double least_cycles;
  double most_cycles;
};

struct Rules {
  double margin;  // optima this close to the best are kept, since more rows may rank them otherwise
  size_t iterations;
};

// The search on one sample.
class Search {
 public:
  Search(const Problem& problem, Sample sample, Rules rules, Stream stream)
      : problem_(problem),
        arena_(std::move(sample)),
        margin_(rules.margin),
        iterations_(rules.iterations),
        stream_(stream) {}

  const Sample& sample() const { return arena_.sample; }
  std::vector<Optimum>& finalists() { return finalists_; }
  double pass_cycles() const { return problem_.start().joint().cycles_per_row() * real(sample().size()) + 4000; }

  void try_models(const std::vector<Model>& models) {
    run_wave(models.size(), [&](size_t i) { return models[i]; });
  }

  // A lead with one component too few is mended at once, while its spare one is the obvious donor.
  void follow(const Model& lead) {
    try_models({lead});
    if (!finalists_[0].is_sound()) try_repairs(2);
  }

  // Alternates waves of fresh starts with waves of repairs to the best optimum so far.
  void explore(const Budget& budget) {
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

 private:
  const Embedding& points(Metric metric) {
    std::optional<Embedding>& points = embeddings_.at(static_cast<size_t>(metric));
    if (!points) points.emplace(sample(), problem_.start(), metric);
    return *points;
  }

  bool try_starts(size_t count) {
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

  // A run that max_iter cut short is no optimum to repair.
  bool can_repair() const {
    return problem_.components() > 1 && !finalists_.empty() &&
           (finalists_[0].finished || problem_.options().max_iter.value_or(SIZE_MAX) > 20);
  }

  bool try_repairs(size_t count) {
    if (!can_repair()) return false;
    if (!repairs_)
      repairs_.emplace(problem_, arena_, points(Metric::spread), finalists_[0], stream_.branch(~repair_count_++));
    const std::vector<Model> models = repairs_->propose(count);
    cycles_ += repairs_->take_cycles() + 1e4;
    return run_wave(models.size(), [&](size_t i) { return models[i]; });
  }

  double bar_under(const Optimum& rival) const {
    return rival.is_sound() ? rival.log_likelihood - margin_ - kSameOptimum : -kInf;
  }

  TrialLimits limits(size_t iterations) const {
    return {std::min(iterations, problem_.options().max_iter.value_or(iterations)), kPrecision + margin_ / 50,
            finalists_.empty() ? -kInf : bar_under(finalists_[0])};
  }

  // True if the best optimum improved.
  bool run_wave(size_t count, FunctionRef<Model(size_t)> make, bool fresh = false) {
    std::vector<std::optional<Ascent>> runs(count);
    std::vector<std::optional<Optimum>> ends(count);
    // Long passes use all threads themselves, and then each run can face the best before it.
    const bool in_turn = pass_cycles() > 4e6;
    const auto advance = [&](std::span<const size_t> which, const TrialLimits& until) {
      parallel_for(which.size(), in_turn ? 0 : 20 * pass_cycles() * real(which.size()), [&](size_t at) {
        const size_t i = which[at];
        if (!runs[i]) runs[i].emplace(make(i), arena_.weighted, problem_.accelerates());
        ends[i] = run_trial(runs[i].value(), arena_.evidence, until);
      });
    };
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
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

  bool enter(Optimum optimum, bool fresh) {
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
      const bool kept = i < kFinalists && finalists_[i - 1].beats(finalists_[i], same) &&
                        !finalists_[0].beats(finalists_[i], margin_);
      if (kept) {
        ++i;
      } else {
        finalists_.erase(finalists_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    return improves;
  }

  const Problem& problem_;
  Arena arena_;
  double margin_;
  size_t iterations_;
  Stream stream_;
  std::array<std::optional<Embedding>, 3> embeddings_;
  std::vector<Optimum> finalists_;  // the best first
  std::optional<Repairs> repairs_;  // of the best
  size_t repair_count_ = 0;
  size_t starts_ = 0;
  size_t hits_ = 0;  // of the best optimum, by fresh starts
  double cycles_ = 0;
};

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
  Search first(problem, data.sample(size, stream.next()), rules_at(size), stream.branch(1));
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
  Search second(problem,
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
