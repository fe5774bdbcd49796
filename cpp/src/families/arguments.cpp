#include "families/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/limits.hpp"
#include "kernels/kernels.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {

const Parameter* find_parameter(const Parameters& parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter& parameter_named(const Parameters& parameters, std::string_view name) {
  const Parameter* found = find_parameter(parameters, name);
  if (found == nullptr) fail("the parameter ", name, " is missing");
  return *found;
}

void allow_only(const Parameters& parameters, std::initializer_list<std::string_view> names) {
  for (const Parameter& parameter : parameters) {
    if (std::ranges::find(names, parameter.name) == names.end()) {
      fail("there is no parameter '", parameter.name, "'; the parameters are ", quoted_list(names));
    }
  }
}

double number_in(const Parameter& parameter) {
  if (parameter.values.size() != 1) {
    fail(parameter.name, " must be one number, but has ", parameter.values.size(), " (parameters do not broadcast)");
  }
  return parameter.values[0];
}

double finite_number(const Parameter& parameter) {
  const double value = number_in(parameter);
  if (!std::isfinite(value)) fail(parameter.name, " must be finite, but is ", value);
  return value;
}

double positive_number(const Parameter& parameter) {
  const double value = number_in(parameter);
  if (!(value > 0)) fail(parameter.name, " must be positive, but is ", value);
  if (value < 1e-300) fail(parameter.name, " must be at least 1e-300, but is ", value);
  return value;
}

double non_negative_number(const Parameter& parameter) {
  const double value = number_in(parameter);
  if (!(value >= 0)) fail(parameter.name, " must be at least 0, but is ", value);
  return value;
}

double finite_positive_number(const Parameter& parameter) {
  finite_number(parameter);
  return positive_number(parameter);
}

const std::vector<double>& finite_vector(const Parameter& parameter) {
  if (parameter.shape.size() > 1 || parameter.values.empty()) {
    fail(parameter.name, " must be a vector with at least one entry");
  }
  if (parameter.values.size() > kMaxColumns)
    fail(parameter.name, " has ", parameter.values.size(), " entries, and the limit is ", kMaxColumns);
  for (size_t i = 0; i < parameter.values.size(); ++i) {
    if (!std::isfinite(parameter.values[i])) {
      fail(parameter.name, " must be finite, but entry ", i, " is ", parameter.values[i]);
    }
  }
  return parameter.values;
}

std::vector<double> unit_vector(const Parameter& parameter) {
  std::vector<double> vector = finite_vector(parameter);
  if (vector.size() < 2) fail(parameter.name, " must have at least 2 entries, to be a direction");
  double length = 0;
  for (const double entry : vector) length = std::hypot(length, entry);
  if (length == 0) fail(parameter.name, " must not be zero, to be a direction");
  if (std::abs(length - 1) <= 2 * kEpsilon * static_cast<double>(vector.size())) return vector;
  for (double& entry : vector) entry /= length;
  return vector;
}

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
