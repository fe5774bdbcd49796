#include "contracts/quantiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "support/scratch.hpp"

namespace bellmix {
namespace {

// At least every other step halves the doubles in the bracket, or the miss.
constexpr int kMaxSteps = 200;

// The double that has as many doubles on each side, within [low, high].
double middle_double(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(std::abs(x)); };
  return std::copysign(std::bit_cast<double>((bits(low) + bits(high)) / 2), low + high);
}

struct Root {
  size_t index;
  double target;
  double low;
  double high;
  double miss = kInf;
  double stalled = kNaN;         // where the last step rounded to nothing
  bool low_falls_short = false;  // the first bracket may start at the root

  // Moves x, given the mass and density there. `rising` is 1 if the mass grows with x, and -1 if not. True when done.
  bool advance(double& x, double mass, double density, double rising) {
    if (mass == target) return true;
    const bool passed = (mass - target) * rising > 0;
    (passed ? high : low) = x;
    low_falls_short = low_falls_short || !passed;
    if (const double before = std::exchange(stalled, kNaN); !std::isnan(before) && is_closed()) {
      x = before;
      return true;
    }
    const double relative = (mass - target) / target;
    // Far from the root, a tail is closer to exponential than to linear.
    const double step = (std::abs(relative) < 0.5 ? target - mass : -std::log(mass / target) * mass) / density * rising;
    const double earlier =
        std::exchange(miss, std::abs(relative) < 0.5 ? std::abs(relative) : std::abs(std::log(mass / target)));
    const double next = x + step;
    const bool inside = next >= low && next <= high;
    if (miss < 1e-12 && (next == x || earlier < 1e-5)) {
      if (inside) x = next;
      return true;
    }
    // A spike narrower than the doubles stalls Newton's method wherever the root is, so the next double must confirm
    // it.
    if (next == x) {
      if (is_closed()) return true;
      stalled = std::exchange(x, std::nextafter(x, passed ? low : high));
      return false;
    }
    x = inside && miss < earlier / 2 ? next : middle_double(low, high);
    return is_closed() && choose_end(x);
  }

  bool is_closed() const { return !(std::nextafter(low, kInf) < high); }

  // No double has the mass, as at a point mass. The quantile is the first that passes it, which may be `low` itself.
  bool choose_end(double& x) const {
    const bool settled = low_falls_short || low == high || !std::isfinite(high - low);
    x = settled && low > -kInf ? high : low;
    return settled;
  }
};

void solve(const Law& law, Side side, std::vector<Root>& roots, double* out, Bracket bracket) {
  const size_t n = roots.size();
  const Scratch scratch(4 * n);
  double* x = scratch.data();
  double* mass = x + n;
  double* density = mass + n;
  double* targets = density + n;
  for (size_t i = 0; i < n; ++i) targets[i] = roots[i].target;
  bracket(side, targets, n, mass, density, x);
  size_t active = 0;
  const auto settle = [&](size_t i, bool done) {
    out[roots[i].index] = x[i];
    if (done) return;
    roots[active] = roots[i];
    x[active++] = x[i];
  };
  for (size_t i = 0; i < n; ++i) {
    const bool known = targets[i] == 0 || !(mass[i] < density[i]);
    if (known) x[i] = side == Side::lower ? mass[i] : density[i];
    roots[i].low = mass[i];
    roots[i].high = density[i];
    settle(i, known);
  }
  for (int step = 0; step < kMaxSteps && active > 0; ++step) {
    const size_t count = std::exchange(active, 0);
    law.tail(side, x, count, mass);
    law.log_density(x, count, density);
    kernels().exp(density, count, density);
    for (size_t i = 0; i < count; ++i)
      settle(i, roots[i].advance(x[i], mass[i], density[i], side == Side::lower ? 1 : -1));
  }
}

}  // namespace

void invert_tail(const Law& law, Side side, const double* p, size_t n, double* out, Bracket bracket) {
  std::fill_n(out, n, kNaN);
  std::vector<Root> roots;
  roots.reserve(n);
  for (const bool flipped : {false, true}) {
    roots.clear();
    for (size_t i = 0; i < n; ++i) {
      if (p[i] >= 0 && p[i] <= 1 && (p[i] > 0.5) == flipped) roots.push_back({i, flipped ? 1 - p[i] : p[i], 0, 0});
    }
    if (!roots.empty()) solve(law, flipped ? opposite(side) : side, roots, out, bracket);
  }
  // Only the whole mass reaches the far end of a turn.
  if (const std::optional<Turn>& turn = law.space().turn) {
    const double last = std::nextafter(turn->low + turn->period, -kInf);
    for (size_t i = 0; i < n; ++i) {
      if (out[i] > last && p[i] != (side == Side::lower ? 1 : 0)) out[i] = last;
    }
  }
}

}  // namespace bellmix
