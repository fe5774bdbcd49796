#include "families/circular/circular_law.hpp"

#include "contracts/quantiles.hpp"
#include "data/turns.hpp"
#include "support/scratch.hpp"

namespace bellmix {

void wrap_closed(const Turn& turn, const double* x, size_t n, double* out) {
  kernels().wrap(x, n, turn.low, turn.period, out);
  const double high = turn.low + turn.period;
  for (size_t i = 0; i < n; ++i) out[i] = x[i] == high ? high : out[i];
}

CircularLaw::CircularLaw(double origin, const Turn& turn)
    : Law({1, false, turn}), turn_(turn), origin_(wrapped(origin, turn)) {}

const ArcTable& CircularLaw::table() const {
  return table_.get([this] {
    const auto log_density = [this](const double* offsets, size_t n, double* out) {
      log_density_about_origin(offsets, n, out);
    };
    return ArcTable(log_density, origin_, turn_, landmarks());
  });
}

Parameters CircularLaw::with_turn(Parameters parameters) const {
  return with_circle(std::move(parameters), {turn_.period, turn_.low});
}

void CircularLaw::place(size_t n, double* offsets) const {
  const double per_radian = 1 / radians();
  for (size_t i = 0; i < n; ++i) offsets[i] = origin_ + offsets[i] * per_radian;
  kernels().wrap(offsets, n, turn_.low, turn_.period, offsets);
}

void CircularLaw::log_density(const double* x, size_t n, double* out) const {
  kernels().turn_offsets(x, n, {&origin_}, turn_.period, 1, out);
  log_density_about_origin(out, n, out);
}

void CircularLaw::tail(Side side, const double* x, size_t n, double* out) const {
  const Scratch angles(n);
  wrap_closed(turn_, x, n, angles.data());
  table().tail(side, angles.data(), n, out);
}

void CircularLaw::far_log_tail(Side side, const double* x, size_t n, double* out) const {
  wrap_closed(turn_, x, n, out);
  for (size_t i = 0; i < n; ++i) out[i] = table().log_tail(side, out[i]);
}

void CircularLaw::quantile(Side side, const double* p, size_t n, double* out) const {
  const ArcTable& arcs = table();
  invert_tail(*this, side, p, n, out,
              [&](Side from, const double* mass, size_t count, double* low, double* high, double* guess) {
                for (size_t i = 0; i < count; ++i) arcs.bracket(from, mass[i], low[i], high[i], guess[i]);
              });
}

double CircularLaw::entropy() const {
  return -table().expectation([](double /*offset*/, double log_density) { return log_density; });
}

}  // namespace bellmix
