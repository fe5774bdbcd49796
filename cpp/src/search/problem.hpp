#pragma once

#include <cstdint>
#include <optional>

#include "em/dataset.hpp"

namespace bellmix {

// Tells the caller how a search goes, and remembers if that asked it to stop.
class Watcher {
 public:
  explicit Watcher(ProgressCallback progress) : progress_(std::move(progress)) {}

  void report(double log_likelihood) {
    has_stopped_ = has_stopped_ || progress_({0, log_likelihood, kInf}) == Next::stop;
  }
  bool has_stopped() const { return has_stopped_; }

 private:
  ProgressCallback progress_;
  bool has_stopped_ = false;
};

// What the caller asks of every run.
struct RunOptions {
  std::optional<size_t> n_init;
  std::optional<size_t> max_iter;
  std::uint64_t seed = 0;
  bool accelerate = true;
  std::shared_ptr<Watcher> watcher = nullptr;

  bool is_stopped() const { return watcher && watcher->has_stopped(); }
  size_t at_most(size_t iterations) const { return std::min(iterations, max_iter.value_or(iterations)); }
};

// A model to fit to some data.
struct Problem {
  const Dataset& data;
  Model start;  // at `init` if there is one; otherwise every component covers all the data
  RunOptions runs;

  const Specification& specification() const { return start.specification(); }
  size_t components() const { return specification().components; }
};

}  // namespace bellmix
