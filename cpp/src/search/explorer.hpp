#pragma once

#include <array>
#include <optional>
#include <vector>

#include "search/repair.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// How long a search goes on.
struct Budget {
  size_t least_starts;
  size_t most_starts;
  size_t patience;  // waves without a gain
  double least_cost;
  double most_cost;
  bool may_conclude = true;  // before the rest is spent
  bool is_vouched = false;   // by a verdict on another sample
};

inline double share_of_budget(const Problem& problem) {
  return problem.specification().objective() == Objective::likelihood ? 1 : policy::budget::kScoreShare;
}

struct Rules {
  double margin;  // optima this close to the best are kept, since more rows may rank them otherwise
  size_t iterations;
  size_t first_round = 0;  // of cuts
};

// The search on one sample.
class Explorer {
 public:
  Explorer(const Problem& problem, Sample sample, Rules rules, Stream stream)
      : problem_(problem),
        arena_(std::move(sample)),
        margin_(rules.margin),
        iterations_(rules.iterations),
        first_round_(rules.first_round),
        stream_(stream) {}

  const Sample& sample() const { return arena_.sample; }
  std::vector<Optimum>& finalists() { return finalists_; }
  double pass_cost() const { return step_cost(problem_.start, sample().size()) + policy::budget::kPassOverhead; }

  void keep_runs_within(const Budget& allowed);
  void try_models(const std::vector<Model>& models);

  // A lead with one component too few is mended at once, while its spare one is the obvious donor.
  void follow(const Model& lead);

  // Alternates waves of fresh starts with waves of repairs to the best optimum so far.
  void explore(const Budget& allowed);

  // A component with few rows bends to each of them, and so keeps it. These runs start from fits that leave rows out.
  void reassign_rows(const Budget& allowed);

 private:
  const Embedding& points(Metric metric);
  void begin(const Budget& allowed);
  bool try_starts(size_t count);

  // A run that max_iter cut short is no optimum to repair.
  bool can_repair() const;
  Repairs& examined_repairs();
  bool try_repairs(size_t count);
  bool try_clear_repairs();
  Verdict judge(const Budget& allowed);
  bool wants_only_cuts(const Budget& allowed) const;
  double surge_cost(const Budget& allowed) const;
  double bar_under(const Optimum& rival) const;
  TrialLimits limits(size_t iterations) const;

  // True if the best optimum improved.
  bool run_wave(size_t count, FunctionRef<Model(size_t)> propose, bool fresh = false);
  bool enter(Optimum optimum, bool fresh);

  const Problem& problem_;
  Arena arena_;
  double margin_;
  size_t iterations_;
  size_t first_round_;
  Stream stream_;
  std::array<std::optional<Embedding>, 4> embeddings_;
  std::vector<Optimum> finalists_;  // the best first
  std::optional<Repairs> repairs_;  // of the best
  size_t repair_count_ = 0;
  size_t starts_ = 0;
  size_t hits_ = 0;          // of the best optimum, by fresh starts
  size_t quiet_rounds_ = 0;  // of splits that were all by chance, since the last clear gain
  double cost_ = 0;
};

}  // namespace bellmix
