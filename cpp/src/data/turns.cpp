#include "data/turns.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {

Circle circle_in(const Parameters& parameters) {
  Circle circle;
  if (const Parameter* period = find_parameter(parameters, "period")) circle.period = number_in(*period);
  if (const Parameter* low = find_parameter(parameters, "low")) circle.low = number_in(*low);
  return circle;
}

Parameters with_circle(Parameters parameters, const Circle& circle) {
  if (circle.period) parameters.emplace_back("period", *circle.period);
  if (circle.low) parameters.emplace_back("low", *circle.low);
  return parameters;
}

Turn resolve_turn(const Circle& circle, double largest, bool centred, std::string_view what) {
  constexpr double kLargestRadians = 7;
  Turn turn;
  if (circle.period) {
    turn.period = finite_positive_number({"period", *circle.period});
    if (turn.period > 1e300) fail("period must be at most 1e300, but is ", turn.period);
  } else if (largest > kLargestRadians || std::abs(circle.low.value_or(0)) > kLargestRadians) {
    fail(largest > kLargestRadians ? what : "low", " reaches ", std::max(largest, std::abs(circle.low.value_or(0))),
         " in size, which is rarely radians: pass period=360 for degrees, 24 for hours, or 2 pi for radians");
  }
  turn.low = circle.low ? finite_number({"low", *circle.low}) : (centred ? -turn.period / 2 : 0);
  if (std::abs(turn.low) > 1e12 * turn.period) fail("low is ", turn.low, ", too far from 0 to resolve the period");
  return turn;
}

Turn turn_about(double loc, const Circle& circle) { return resolve_turn(circle, std::abs(loc), loc <= 0, "loc"); }

double wrapped(double angle, const Turn& turn) {
  kernels().wrap(&angle, 1, turn.low, turn.period, &angle);
  return angle;
}

double without_rounding_below(double angle, const Turn& turn, double length) {
  const double inside = wrapped(angle, turn);
  return turn.low + turn.period - inside <= 2 * kEpsilon * turn.period / std::max(length, 1e-3) ? turn.low : inside;
}

}  // namespace bellmix
