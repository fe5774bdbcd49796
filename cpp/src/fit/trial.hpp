#pragma once

#include <vector>

#include "em/ascent.hpp"
#include "fit/soundness.hpp"

namespace bellmix {

// A sample, as runs and the test of soundness read it.
struct Arena {
  explicit Arena(Sample rows);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  Sample sample;
  MemorySource weighted;  // stands for all the data
  Evidence evidence;
};

// Where a run on a sample ended.
struct Optimum {
  Model model;
  double log_likelihood = -kInf;
  std::vector<size_t> collapsed = {};
  bool finished = false;  // it converged, or nearly

  bool is_sound() const { return collapsed.empty(); }
  // A collapsed start never beats a sound one.
  bool beats(const Optimum& other, double margin = 0) const {
    if (collapsed.size() != other.collapsed.size()) return collapsed.size() < other.collapsed.size();
    return log_likelihood > other.log_likelihood + margin;
  }
};

struct TrialLimits {
  size_t iterations;
  double precision;    // in log-likelihood
  double bar = -kInf;  // a run is dropped once it cannot plausibly reach this
};

// Advances a run until it converges, degenerates, falls hopelessly short of the bar, or runs out of iterations.
Optimum run_trial(Ascent& run, const Evidence& evidence, const TrialLimits& limits);

// The M-step of a model whose rows are assigned by `labels`. Components from `labelled` on keep a small share of
// every row.
Model impose_partition(Model model, const Arena& arena, const std::vector<int>& labels, size_t labelled);

}  // namespace bellmix
