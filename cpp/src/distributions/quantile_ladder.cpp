#include "distributions/quantile_ladder.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "support/scratch.hpp"

namespace bellmix {

QuantileLadder::QuantileLadder() {
  for (std::atomic<double>& each : rungs_) each.store(kNaN, std::memory_order_relaxed);
}

double QuantileLadder::position(Side side, double mass) {
  const double steps = mass * kSteps;
  if (steps <= 2) return kNaN;
  return side == Side::lower ? steps : kSteps - steps;
}

void QuantileLadder::find_rungs(const Law& law, Side side, const double* masses, size_t n, Bracket bracket) const {
  std::array<bool, kSteps + 1> wanted{};
  std::vector<double> missing;
  for (size_t i = 0; i < n; ++i) {
    const double place = position(side, masses[i]);
    if (std::isnan(place)) continue;
    for (size_t index = static_cast<size_t>(place) - 1, end = index + 4; index < end; ++index) {
      if (!std::exchange(wanted[index], true) && std::isnan(rung(index))) missing.push_back(real(index) / kSteps);
    }
  }
  if (missing.empty()) return;
  const Scratch found(missing.size());
  invert_tail(law, Side::lower, missing.data(), missing.size(), found.data(), bracket);
  for (size_t i = 0; i < missing.size(); ++i)
    rungs_[static_cast<size_t>(missing[i] * kSteps)].store(found[i], std::memory_order_relaxed);
}

// The bracket takes a spare rung each way, so that the rungs' own rounding cannot shut the root out.
bool QuantileLadder::bracket_at(double place, double& low, double& high, double& guess) const {
  if (std::isnan(place)) return false;
  const auto index = static_cast<size_t>(place);
  low = rung(index - 1);
  high = rung(index + 2);
  guess = rung(index) + (place - real(index)) * (rung(index + 1) - rung(index));
  return std::isfinite(high - low) && low <= guess && guess <= high;
}

void QuantileLadder::invert(const Law& law, Side side, const double* p, size_t n, double* out, Bracket bracket) const {
  const auto narrow = [&](Side from, const double* masses, size_t count, double* low, double* high, double* guess) {
    find_rungs(law, from, masses, count, bracket);
    std::vector<size_t> rest;
    for (size_t i = 0; i < count; ++i) {
      if (!bracket_at(position(from, masses[i]), low[i], high[i], guess[i])) rest.push_back(i);
    }
    const size_t m = rest.size();
    if (m == 0) return;
    const Scratch own(4 * m);
    for (size_t j = 0; j < m; ++j) own[j] = masses[rest[j]];
    bracket(from, own.data(), m, &own[m], &own[2 * m], &own[3 * m]);
    for (size_t j = 0; j < m; ++j) {
      low[rest[j]] = own[m + j];
      high[rest[j]] = own[2 * m + j];
      guess[rest[j]] = own[3 * m + j];
    }
  };
  invert_tail(law, side, p, n, out, narrow);
}

}  // namespace bellmix
