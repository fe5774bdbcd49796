#pragma once

// Reading and checking the named parameters of a distribution.

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "bellmix/parameters.hpp"

namespace bellmix {

const Parameter* find_parameter(const Parameters& parameters, std::string_view name);
const Parameter& parameter_named(const Parameters& parameters, std::string_view name);
void allow_only(const Parameters& parameters, std::initializer_list<std::string_view> names);

double number_in(const Parameter& parameter);
double finite_number(const Parameter& parameter);
// Infinity is allowed for these two.
double positive_number(const Parameter& parameter);
double non_negative_number(const Parameter& parameter);
double finite_positive_number(const Parameter& parameter);
// A vector with at least one entry, all finite. A number counts as a vector of one.
const std::vector<double>& finite_vector(const Parameter& parameter);
// The direction of a vector of at least two entries. One that has unit length already keeps its bits.
std::vector<double> unit_vector(const Parameter& parameter);

}  // namespace bellmix
