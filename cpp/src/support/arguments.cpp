#include "support/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/limits.hpp"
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

}  // namespace bellmix
