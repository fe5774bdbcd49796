#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bellmix/criteria.hpp"
#include "em/ascent.hpp"
#include "search/soundness.hpp"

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

// How sure a search is that no repair could help.
enum class Verdict : std::uint8_t {
  open,
  quiet,   // the rows show nothing more
  likely,  // and every component is needed
  firm,    // by so much that only remote rows could change that
};

// Where a run on a sample ended.
struct Optimum {
  Model model;
  Evaluation evaluation;
  std::vector<size_t> collapsed = {};
  bool finished = false;  // it converged, or nearly
  double overlap = 0;     // the mean of minus the log of each row's largest responsibility
  Verdict verdict = Verdict::open;
  std::shared_ptr<const Statistics> statistics = nullptr;  // if the run was on all rows

  bool is_sound() const { return collapsed.empty(); }
  double value() const { return evaluation.value(); }
  Standing standing() const { return {collapsed.size(), value()}; }
  bool beats(const Optimum& other, double margin = 0) const { return standing().beats(other.standing(), margin); }
};

struct TrialLimits {
  size_t iterations;
  double precision;    // of the value
  double bar = -kInf;  // a run is dropped once it cannot plausibly reach this
};

// Advances a run until it converges, degenerates, falls hopelessly short of the bar, or runs out of iterations.
Optimum run_trial(Ascent& run, const Evidence& evidence, const TrialLimits& limits);

// The M-step of a model whose rows are assigned by `labels`. Components from `labelled` on keep a small share of
// every row.
Model impose_partition(Model model, const Arena& arena, const std::vector<int>& labels, size_t labelled);

// Of a pass over so many rows, and the step that follows it.
double step_cost(const Model& model, size_t rows);

}  // namespace bellmix
