#include "search/principal.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

using namespace policy::projection;  // NOLINT(google-build-using-namespace)

// Gram and Schmidt. A row that the earlier ones span becomes zero.
void orthonormalise(std::vector<double>& rows, size_t length) {
  for (double* row = rows.data(); row < rows.data() + rows.size(); row += length) {
    const double before = kernels().dot(row, row, length);
    for (const double* earlier = rows.data(); earlier < row; earlier += length)
      kernels().add_multiple(-kernels().dot(earlier, row, length), earlier, length, row);
    const double after = kernels().dot(row, row, length);
    const double factor = after > 1e-20 * before ? 1 / std::sqrt(after) : 0;
    std::for_each(row, row + length, [factor](double& cell) { cell *= factor; });
  }
}

}  // namespace

// Subspace iteration from a random start (Halko, Martinsson and Tropp, 2011), on some of the blocks.
std::vector<double> principal_coordinates(const Embedding& points, size_t count, Stream stream) {
  const size_t d = points.width();
  const size_t n = points.size();
  const size_t blocks = divide_up(n, kBlockRows);
  const size_t every = std::max<size_t>(n / (kRowsPerColumn * d + kLeastRows), 1);
  const std::vector<double> mean = points.mean();
  std::vector<double> axes(count * d);
  std::vector<double> offsets(count);
  for (double& cell : axes) cell = stream.uniform() - 0.5;
  const auto aim = [&] {
    orthonormalise(axes, d);
    for (size_t r = 0; r < count; ++r) offsets[r] = -kernels().dot(&axes[r * d], mean.data(), d);
  };
  const auto project = [&](size_t first, double* out) {
    std::fill_n(out, count * kBlockRows, 0.0);
    kernels().linear_scores(points.block(first), d, points.padded_rows(first), axes.data(), offsets.data(), count, out);
  };
  const double block_cycles = real(kBlockRows * d * count) / 5;
  std::vector<double> next(axes.size());
  for (int step = 0; step < kPowerSteps; ++step) {
    aim();
    parallel_sum(
        divide_up(blocks, every), 2 * block_cycles * real(blocks) / real(every), next, [&](size_t index, double* sums) {
          const size_t first = index * every * kBlockRows;
          const Scratch scores(count * kBlockRows);
          project(first, scores.data());
          for (size_t r = 0; r < count; ++r) {
            double* column = &scores[r * kBlockRows];
            for (size_t i = 0; i < kBlockRows; ++i) column[i] *= first + i < n ? points.weights()[first + i] : 0;
            kernels().add_multiple(-std::reduce(column, column + kBlockRows), mean.data(), d, sums + r * d);
          }
          kernels().cross_products(scores.data(), count, points.block(first), d, points.padded_rows(first), sums, d);
        });
    std::swap(axes, next);
  }
  aim();
  std::vector<double> cells(count * n);
  parallel_for(blocks, block_cycles * real(blocks), [&](size_t index) {
    const size_t first = index * kBlockRows;
    const Scratch scores(count * kBlockRows);
    project(first, scores.data());
    for (size_t r = 0; r < count; ++r)
      std::copy_n(&scores[r * kBlockRows], std::min(kBlockRows, n - first), &cells[r * n + first]);
  });
  return cells;
}

}  // namespace bellmix
