#pragma once

// The scales of the columns. Every one follows a change of origin or unit, and no outlier moves it.

#include <vector>

#include "bellmix/parameters.hpp"
#include "support/numbers.hpp"

namespace bellmix {

class Overview;

// What a fit knows of one column, in the user's unit. The defaults serve for scoring.
struct ColumnProfile {
  double low = 0;  // the range of the observed cells
  double high = 0;
  double centre = 0;  // robust
  double spread = 1;
  double local_spread = 1;  // within clusters
  double unit = 1;          // a power of two near the spread; families divide by it, so that no square overflows
  double floor = 0;         // the least deviation that a component may have
  double step = 0;          // of rounded data, or 0
  bool constant = false;
  bool collinear = false;
  bool is_angle = false;
  Turn turn = {};  // for angles
};

std::vector<ColumnProfile> profile_lines(const Overview& data, const Columns& columns);
ColumnProfile profile_angle(const Overview& data, size_t column, const Circle& circle);
// The centres form the mean direction, and the other scales are angles in radians.
std::vector<ColumnProfile> profile_sphere(const Overview& data);

// The cells of the glance that are not missing.
std::vector<double> observed_values(const Overview& data, size_t column);

}  // namespace bellmix
