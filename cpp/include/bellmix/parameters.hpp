#pragma once

#include <cstddef>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bellmix {

/// A named number, vector or row-major matrix.
struct Parameter {
  std::string name;
  std::vector<double> values;
  std::vector<std::size_t> shape;  ///< Empty for a number.

  Parameter(std::string label, double value) : name(std::move(label)), values{value} {}
  Parameter(std::string label, std::vector<double> vector)
      : name(std::move(label)), values(std::move(vector)), shape{values.size()} {}
  Parameter(std::string label, std::vector<double> cells, std::vector<std::size_t> extents)
      : name(std::move(label)), values(std::move(cells)), shape(std::move(extents)) {}
};

using Parameters = std::vector<Parameter>;

/// One turn of a circle in the user's unit: the angles in [low, low + period).
struct Turn {
  double period = 2 * std::numbers::pi;
  double low = 0;
};

/// What the caller says about a circle.
struct Circle {
  /// 360 for degrees, 24 for hours, 180 for axial data. Unset means radians, and refuses angles beyond 7.
  std::optional<double> period = std::nullopt;
  /// Where the turn starts. Unset gives -period / 2 for data with a negative angle or for a loc <= 0, and otherwise 0.
  std::optional<double> low = std::nullopt;
};

}  // namespace bellmix
