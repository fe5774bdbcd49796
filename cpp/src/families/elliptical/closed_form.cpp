#include "families/elliptical/closed_form.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "bellmix/families.hpp"
#include "contracts/joint.hpp"
#include "kernels/elementwise.hpp"
#include "linalg/triangles.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// The median of a few cells of a column, and their interquartile range, which is 0 if one is not finite.
std::pair<double, double> rough_centre_and_spread(const DataView& x, size_t column) {
  std::array<double, 9> cells{};
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = x(i * x.rows() / cells.size(), column);
    if (!std::isfinite(cells[i])) return {0, 0};
  }
  std::ranges::sort(cells);
  return {cells[4], cells[6] - cells[2]};
}

// The sums of Kernels::full_moments over all rows. False if a cell is missing.
bool sum_moments(const DataView& x, const double* centre, std::span<double> total) {
  const size_t n = x.rows();
  const size_t d = x.columns();
  const double cycles = real(d) / 2 + real(triangle(d)) / 14;
  const size_t chunk = pass_chunk_rows(n, cycles);
  const Columns all = first_indices(d);
  const std::vector<double> ones(d, 1.0);
  std::atomic<bool> complete = true;
  parallel_sum(divide_up(n, chunk), cycles * real(n), total, [&](size_t index, double* sums) {
    const Scratch memory((2 * d + 2) * kBlockRows);
    double* weights = memory.data();
    double* block = weights + kBlockRows;
    std::fill_n(weights, kBlockRows, 1.0);
    for (size_t first = index * chunk; first < std::min(n, (index + 1) * chunk) && complete; first += kBlockRows) {
      const size_t rows = std::min(kBlockRows, n - first);
      const size_t padded = round_up(rows, kRowMultiple);
      std::fill(weights + rows, weights + padded, 0.0);
      if (kernels().gather(cells_of(x, first, rows), all.data(), ones.data(), d, padded, block)) complete = false;
      kernels().full_moments(block, d, padded, centre, weights, weights, sums, block + d * kBlockRows);
    }
  });
  return complete;
}

bool is_well_conditioned(const double* packed, const std::vector<double>& variances) {
  const size_t d = variances.size();
  const Scratch memory(2 * triangle(d) + d);
  double* factor = memory.data();
  double* whitener = factor + triangle(d);
  double* floors = whitener + triangle(d);
  std::fill_n(floors, d, 0.0);
  floored_cholesky(packed, d, floors, 1e-13, factor);
  invert_triangle(factor, d, whitener);
  for (size_t j = 0; j < d; ++j) {
    if (!(magnification(whitener, variances.data(), j) <= kIllConditioned)) return false;
  }
  return true;
}

}  // namespace

std::optional<Distribution> closed_form_gaussian(const DataView& x, bool multivariate, const Circle& /*circle*/) {
  const size_t d = x.columns();
  if (x.rows() <= d) return std::nullopt;
  std::vector<double> loc(d);
  std::vector<double> spreads(d);
  for (size_t j = 0; j < d; ++j) {
    std::tie(loc[j], spreads[j]) = rough_centre_and_spread(x, j);
    if (!(spreads[j] > 1e-100 && spreads[j] < 1e100)) return std::nullopt;
  }

  const Scratch sums(1 + d + triangle(d));
  if (!sum_moments(x, loc.data(), {sums.data(), 1 + d + triangle(d)})) return std::nullopt;
  double* shifts = &sums[1];
  double* packed = shifts + d;
  std::vector<double> variances(d);
  for (size_t i = 0; i < d; ++i) {
    shifts[i] /= sums[0];
    loc[i] += shifts[i];
    double* row = packed + triangle(i);
    for (size_t j = 0; j <= i; ++j) row[j] = row[j] / sums[0] - shifts[i] * shifts[j];
    variances[i] = row[i];
    // Moments about a distant centre would have cancelled.
    const double deviation = std::sqrt(variances[i]);
    const double least = std::max(std::abs(shifts[i]) / 2, 1e-10 * std::abs(loc[i]));
    if (!(deviation > least && deviation < 1e30 * spreads[i])) return std::nullopt;
  }

  if (!multivariate) return Normal(loc[0], std::sqrt(variances[0]));
  if (d > 1 && !is_well_conditioned(packed, variances)) return std::nullopt;
  std::vector<double> cov(d * d);
  unpack_symmetric(packed, d, cov.data());
  return MultivariateNormal(loc, std::move(cov));
}

}  // namespace bellmix
