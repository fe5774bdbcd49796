#pragma once

/// Summaries of angles. NaN marks a missing angle, which is left out.
///
/// They throw std::invalid_argument for an infinite angle, for a weight that is negative or not finite, and for angles
/// beyond 7 without a period, which are rarely radians.

#include <optional>
#include <vector>

#include "bellmix/data.hpp"
#include "bellmix/parameters.hpp"

namespace bellmix {

/// The weighted mean of the unit vectors (cos t, sin t), with t = 2 pi angle / period.
struct Resultant {
  double direction;  ///< In the turn, or NaN if the length vanishes.
  double length;     ///< R.
  double variance;   ///< 1 - R, accurate however small.
  Turn turn;

  /// sqrt(-2 log R), in the user's unit.
  double deviation() const;
};

/// Of a sequence of angles. With no angle at all, every number is NaN.
Resultant resultant(const DataArgument& angles, const Circle& circle = {},
                    const std::optional<DataView>& weights = std::nullopt);
/// Of each column of a table, whose weights have the same shape.
std::vector<Resultant> resultants(const DataArgument& angles, const Circle& circle = {},
                                  const std::optional<DataView>& weights = std::nullopt);

struct HistogramOptions {
  Circle circle = {};
  std::optional<DataView> weights = std::nullopt;
  /// Scales the counts to integrate to 1 over the turn.
  bool density = false;
  /// Puts the middle of the first bin at `low`.
  bool centered = false;
  /// Spreads each value evenly over a step of this width, so that rounded readings make no false peaks.
  std::optional<double> resolution = std::nullopt;
};

struct Histogram {
  std::vector<double> counts;
  std::vector<double> edges;  ///< Bin i is [edges[i], edges[i + 1]).
};

/// The summed weights in 1 to 1,000,000 equal bins around the turn.
Histogram circular_histogram(const DataArgument& angles, std::size_t bins, const HistogramOptions& options = {});

}  // namespace bellmix
