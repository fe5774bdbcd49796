#pragma once

#include <array>
#include <vector>

#include "data/profile.hpp"

namespace bellmix {

// The spread that the data would have if they were everywhere as dense as around a typical row. Unlike the
// interquartile range, it stays near the spread within clusters, however far apart those are. 0 if all are equal.
double local_spread(const std::vector<double>& sorted);

// A value, and the rows that have it.
struct Tally {
  double value;
  double rows;
};

// Merges sorted values that differ only by rounding at this magnitude.
std::vector<Tally> merged(const std::vector<Tally>& sorted, double magnitude);

// The gap of which all others are whole multiples, or 0. There are at least two values.
double grid_step(const std::vector<Tally>& distinct);

// From a column's distinct values, rising. `sorted` lists them with their repeats. They come from a sample, and
// `ends` from all rows.
Ties measure_ties(const std::vector<Tally>& distinct, const std::vector<double>& sorted, std::array<double, 2> ends);

}  // namespace bellmix
