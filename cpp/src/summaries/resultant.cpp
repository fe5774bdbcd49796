#include <algorithm>
#include <array>
#include <cmath>

#include "data/turns.hpp"
#include "kernels/kernels.hpp"
#include "summaries/angle_blocks.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// The mean of the unit vectors less that of a pivot among them, and their mean squared distance from the pivot's. These
// keep the digits of 1 - R.
struct Moments {
  double along;
  double across;
  double squares;

  double moved() const { return square(along) + square(across); }
  double spread() const { return std::max(squares - moved(), 0.0); }  // 1 - R^2

  Resultant resultant(double direction) const {
    const double length = std::min(std::sqrt(square(1 + along) + square(across)), 1.0);
    if (length < 8 * kEpsilon) return {kNaN, 0, 1, {}};
    return {direction, length, length < 0.5 ? 1 - length : spread() / (1 + length), {}};
  }
};

double within_a_turn(double angle, double period) {
  return std::abs(angle) <= period ? angle : std::remainder(angle, period);
}

// For a block of columns too short to fill the lanes, which then run over the columns. False unless all are finite.
bool short_resultants(const DataView& angles, size_t first, double period, std::span<Resultant> out,
                      AngleBlocks::Range& range) {
  const size_t count = out.size();
  const size_t padded = round_up(count, kRowMultiple);
  const Cells transposed{angles.bytes() + static_cast<std::ptrdiff_t>(first) * angles.column_stride(),
                         angles.column_stride(), angles.row_stride(), count, angles.is_single_precision()};
  alignas(64) std::array<double, 2 * kBlockRows> x;
  alignas(64) std::array<double, kBlockRows> pivots;
  std::array<double, kBlockRows> along{};
  std::array<double, kBlockRows> across{};
  std::array<double, kBlockRows> squares{};
  const double one = 1;
  const double share = 1 / real(angles.rows());
  for (size_t row = 0; row < angles.rows(); ++row) {
    if (kernels().gather(transposed, &row, &one, 1, padded, x.data())) return false;
    kernels().extend_range(x.data(), count, &range.low, &range.high);
    if (range.low == -kInf || range.high == kInf) return false;
    for (size_t j = 0; row == 0 && j < padded; ++j) pivots[j] = within_a_turn(x[j], period);
    kernels().turn_offsets(x.data(), padded, {pivots.data(), false}, period, 1, x.data());
    kernels().unit_circle(period, padded, x.data());
    for (size_t j = 0; j < padded; ++j) {
      along[j] += share * (x[j] - 1);
      across[j] += share * x[kBlockRows + j];
      squares[j] += share * (square(x[j] - 1) + square(x[kBlockRows + j]));
    }
  }
  for (size_t j = 0; j < count; ++j) x[j] = 1 + along[j];
  kernels().atan2(across.data(), x.data(), count, x.data());
  for (size_t j = 0; j < count; ++j)
    out[j] = Moments{along[j], across[j], squares[j]}.resultant(pivots[j] + x[j] * (period / (2 * kPi)));
  return true;
}

}  // namespace

Resultant resultant_of(const AngleBlocks& blocks, size_t column, double period, AngleBlocks::Range& range) {
  constexpr std::array kForwards = {1.0, 0.0};
  double pivot = within_a_turn(blocks.first_angle(column), period);
  for (int attempt = 0;; ++attempt) {
    std::array<double, 5> sums{};
    range.extend(blocks.sum(column, 4, sums, [&](double* x, const double* weights, size_t rows, double* to) {
      kernels().turn_offsets(x, rows, {&pivot}, period, 1, x);
      kernels().unit_circle(period, rows, x);
      kernels().diagonal_moments(x, 2, rows, {kForwards.data()}, weights, to);
    }));
    if (!(sums[0] > 0)) return {kNaN, kNaN, kNaN, {}};
    const Moments moments{sums[1] / sums[0], sums[2] / sums[0], (sums[3] + sums[4]) / sums[0]};
    pivot += std::atan2(moments.across, 1 + moments.along) * (period / (2 * kPi));
    if (attempt == 1 || !(moments.moved() > 100 * moments.spread())) return moments.resultant(pivot);
  }
}

double Resultant::deviation() const {
  return std::sqrt(std::abs(2 * (length < 0.5 ? std::log(length) : std::log1p(-variance)))) * (turn.period / (2 * kPi));
}

std::vector<Resultant> resultants(const DataArgument& angles, const Circle& circle,
                                  const std::optional<DataView>& weights) {
  const double period = AngleBlocks::Range().turn(circle).period;
  const AngleBlocks blocks(angles, weights);
  const size_t width = angles.columns();
  const bool are_short = !weights && angles.rows() > 0 && angles.rows() <= 48 && width >= 8;
  const size_t together = are_short ? kBlockRows : 32;
  std::vector<Resultant> results(width);
  const auto piece_of = [&](size_t piece) {
    return std::span(results).subspan(piece * together, std::min(together, width - piece * together));
  };

  std::vector<AngleBlocks::Range> ranges(divide_up(width, together));
  parallel_for(ranges.size(), real(width) * (4 * real(angles.rows()) + (are_short ? 20 : 500)), [&](size_t piece) {
    const std::span<Resultant> out = piece_of(piece);
    AngleBlocks::Range range;
    if (!are_short || !short_resultants(angles, piece * together, period, out, range)) {
      for (size_t j = 0; j < out.size(); ++j) out[j] = resultant_of(blocks, piece * together + j, period, range);
    }
    ranges[piece] = range;
  });

  AngleBlocks::Range range;
  for (const AngleBlocks::Range& own : ranges) range.extend(own);
  const Turn turn = range.turn(circle);
  parallel_for(ranges.size(), 20 * real(width), [&](size_t piece) {
    for (Resultant& own : piece_of(piece)) {
      // Equal angles keep their bits.
      own.direction =
          own.variance == 0 ? wrapped(own.direction, turn) : without_rounding_below(own.direction, turn, own.length);
      own.turn = turn;
    }
  });
  return results;
}

Resultant resultant(const DataArgument& angles, const Circle& circle, const std::optional<DataView>& weights) {
  if (angles.columns() != 1) fail("expected a sequence of angles, but got ", angles.columns(), " columns");
  return resultants(angles, circle, weights)[0];
}

}  // namespace bellmix
