#pragma once

// The scales of the columns. Every one follows a change of origin or unit, and no outlier moves it.

#include <vector>

#include "bellmix/parameters.hpp"
#include "support/numbers.hpp"

namespace bellmix {

class Overview;

// The repeated values of a column.
struct Ties {
  size_t levels = SIZE_MAX;    // distinct values, at least
  double grid = 0;             // the step of rounded values, or 0
  double least_deviation = 0;  // that a finished component has on that grid
  double blur = 0;             // the deviation that hides the ties from the score
  bool has_masses = false;     // some value is far more common than its neighbours
};

// What a fit knows of one column, in the user's unit. The defaults serve for scoring.
struct ColumnProfile {
  double low = 0;  // the range of the observed cells
  double high = 0;
  double centre = 0;  // robust
  double spread = 1;
  double local_spread = 1;  // within clusters
  double unit = 1;          // a power of two near the spread; families divide by it, so that no square overflows
  double floor = 0;         // the least deviation that a component may have
  double step = 0;          // the least gap, if some values repeat, or 0
  bool constant = false;
  bool collinear = false;
  bool is_angle = false;
  Turn turn = {};  // for angles
  Ties ties = {};
};

std::vector<ColumnProfile> profile_lines(const Overview& data, const Columns& columns);
ColumnProfile profile_angle(const Overview& data, size_t column, const Circle& circle);
// The centres form the mean direction, and the other scales are angles in radians.
std::vector<ColumnProfile> profile_sphere(const Overview& data);

// The cells of the glance that are not missing.
std::vector<double> observed_values(const Overview& data, size_t column);

}  // namespace bellmix
