#include <algorithm>
#include <array>
#include <cmath>

#include "families/arguments.hpp"
#include "kernels/kernels.hpp"
#include "summaries/angle_blocks.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// Moments of the unit vectors about a pivot near their mean, which keep the digits of 1 - R.
Resultant resultant_of(const AngleBlocks& blocks, size_t column, double pivot, double period,
                       AngleBlocks::Range& range) {
  constexpr std::array kForwards = {1.0, 0.0};
  for (int attempt = 0;; ++attempt) {
    std::array<double, 5> sums{};
    range = blocks.sum(column, 4, sums, [&](double* x, const double* weights, size_t rows, double* to) {
      kernels().turn_offsets(x, rows, pivot, period, 1, x);
      kernels().unit_circle(period, rows, x);
      kernels().diagonal_moments(x, 2, rows, {kForwards.data()}, weights, to);
    });
    if (!(sums[0] > 0)) return {kNaN, kNaN, kNaN, {}};
    const double along = sums[1] / sums[0];
    const double across = sums[2] / sums[0];
    const double length = std::min(std::hypot(1 + along, across), 1.0);
    if (length < 8 * kEpsilon) return {kNaN, 0, 1, {}};
    const double moved = square(along) + square(across);
    const double spread = std::max((sums[3] + sums[4]) / sums[0] - moved, 0.0);  // 1 - R^2
    pivot += std::atan2(across, 1 + along) * (period / (2 * kPi));
    if (attempt == 1 || !(moved > 100 * spread))
      return {pivot, length, length < 0.5 ? 1 - length : spread / (1 + length), {}};
  }
}

}  // namespace

double Resultant::deviation() const {
  return std::sqrt(std::abs(2 * (length < 0.5 ? std::log(length) : std::log1p(-variance)))) * (turn.period / (2 * kPi));
}

std::vector<Resultant> resultants(const DataView& angles, const Circle& circle,
                                  const std::optional<DataView>& weights) {
  constexpr size_t kColumnsTogether = 64;
  const double period = AngleBlocks::Range().turn(circle).period;
  const AngleBlocks blocks(angles, weights);
  const size_t width = angles.columns();
  std::vector<Resultant> results(width);
  std::vector<AngleBlocks::Range> ranges(width);
  parallel_for(divide_up(width, kColumnsTogether), real(width) * (4 * real(angles.rows()) + 500), [&](size_t piece) {
    for (size_t j = piece * kColumnsTogether; j < std::min(width, (piece + 1) * kColumnsTogether); ++j) {
      size_t first = 0;
      while (first < angles.rows() && (!std::isfinite(angles(first, j)) || (weights && (*weights)(first, j) == 0)))
        ++first;
      const double pivot = first < angles.rows() ? std::remainder(angles(first, j), period) : 0;
      results[j] = resultant_of(blocks, j, pivot, period, ranges[j]);
    }
  });
  AngleBlocks::Range range;
  for (const AngleBlocks::Range& own : ranges) range.extend(own);
  const Turn turn = range.turn(circle);
  for (size_t j = 0; j < width; ++j) {
    const bool constant = ranges[j].low == ranges[j].high;
    results[j].direction =
        constant ? wrapped(ranges[j].low, turn) : without_rounding_below(results[j].direction, turn, results[j].length);
    results[j].turn = turn;
  }
  return results;
}

Resultant resultant(const DataView& angles, const Circle& circle, const std::optional<DataView>& weights) {
  if (angles.columns() != 1) fail("expected a sequence of angles, but got ", angles.columns(), " columns");
  return resultants(angles, circle, weights)[0];
}

}  // namespace bellmix
