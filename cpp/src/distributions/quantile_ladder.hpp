#pragma once

#include <array>
#include <atomic>

#include "contracts/quantiles.hpp"

namespace bellmix {

// A law's quantiles at even steps of mass. Between them, they replace a bracket that is wide or costly. Each rung is
// found when first needed, and threads that race for one find the same bits.
class QuantileLadder {
 public:
  QuantileLadder();

  // As invert_tail. Every call must give the same law and bracket.
  void invert(const Law& law, Side side, const double* p, size_t n, double* out, Bracket bracket) const;

 private:
  static constexpr size_t kSteps = 128;

  // Of a mass in [0, 1/2] on one side, in steps from the lower end. NaN in the two outermost steps.
  static double position(Side side, double mass);
  void find_rungs(const Law& law, Side side, const double* masses, size_t n, Bracket bracket) const;
  bool bracket_at(double place, double& low, double& high, double& guess) const;
  double rung(size_t index) const { return rungs_[index].load(std::memory_order_relaxed); }

  mutable std::array<std::atomic<double>, kSteps + 1> rungs_;  // NaN until found
};

}  // namespace bellmix
