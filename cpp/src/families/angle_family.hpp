#pragma once

#include <algorithm>

#include "families/arguments.hpp"
#include "families/family.hpp"

namespace bellmix {

// What the families of directions share: the turn, which is 2 pi on a sphere, and the test of a component's width.
class AngleFamily : public Family {
 public:
  Symptoms symptoms(size_t k, const double* weights) const override {
    Symptoms found;
    if (is_held(k, kWidth) || column().constant) return found;
    const double on_step = components() > 1 ? std::min(kRoundingDeviation * column().step, column().spread / 2) : 0;
    found.on_ties = variance(k) <= square(std::max(2 * column().floor, on_step) * radians());
    if (weights == nullptr) return found;
    double pooled = 0;
    for (size_t other = 0; other < components(); ++other) pooled += weights[other] * std::min(variance(other), 1.0);
    found.thin = variance(k) < kThinVariance * pooled;
    return found;
  }

  void add_redundant_columns(std::vector<size_t>& columns) const override {
    const bool floored = !is_held(0, kWidth) && variance(0) <= square(2 * column().floor * radians());
    if (column().constant && floored) columns.insert(columns.end(), group().columns.begin(), group().columns.end());
  }

 protected:
  using Family::Family;
  // The order of parameter_names().
  enum ParameterIndex : std::uint8_t { kLoc, kWidth };

  // Roughly, in squared radians.
  virtual double variance(size_t k) const = 0;

  const ColumnProfile& column() const { return group().profiles[0]; }
  double period() const { return column().turn.period; }
  // In one of the user's units.
  double radians() const { return 2 * kPi / period(); }
  Parameters with_turn(Parameters parameters) const {
    return with_circle(std::move(parameters), {period(), column().turn.low});
  }
  bool load_angles(Block& block, double* x) const {
    const double scale = 1;
    return block.load(group().columns, &scale, x);
  }
};

}  // namespace bellmix
