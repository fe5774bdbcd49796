#include "linalg/triangles.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

constexpr size_t kPanel = 48;  // columns
constexpr size_t kBand = 12;   // rows, which stay in the nearest cache

// Of a product of two triangles.
double product_cycles(size_t width) { return real(width * width * width) / 24; }

template <class Work>
void in_pieces(Range all, size_t piece, double cycles, const Work& work) {
  if (all.end - all.first <= kPanel) return void(work(all));
  parallel_for(divide_up(all.end - all.first, piece), cycles,
               [&](size_t i) { work(Range{all.first + i * piece, std::min(all.first + (i + 1) * piece, all.end)}); });
}

// Starts have no correlations, and wide ones are worth the test.
bool is_wide_diagonal(const double* packed, size_t width) {
  for (size_t i = 1; i < width && width > kPanel; ++i) {
    if (std::any_of(packed + triangle(i), packed + triangle(i) + i, [](double cell) { return cell != 0; }))
      return false;
  }
  return width > kPanel;
}

template <class Entry>
void fill_diagonal(size_t width, double* packed, const Entry& entry) {
  std::fill_n(packed, triangle(width), 0.0);
  for (size_t j = 0; j < width; ++j) packed[triangle(j) + j] = entry(triangle(j) + j);
}

bool try_cholesky(const CholeskyTask& task, size_t width) {
  for (size_t first = 0; first < width; first += kPanel) {
    const Range panel{first, std::min(first + kPanel, width)};
    if (!kernels().cholesky_part(task, panel, panel)) return false;
    if (panel.end == width) break;
    in_pieces({panel.end, width}, kBand, real((width - panel.end) * kPanel * (first / 4 + 16)),
              [&](Range rows) { kernels().cholesky_part(task, panel, rows); });
  }
  return true;
}

}  // namespace

// Past a noisy pivot the elimination can grow without bound, so it starts again with the diagonal inflated.
void floored_cholesky(const double* matrix, size_t width, const double* floor, double relative_floor, double* factor) {
  CholeskyTask task{matrix, floor, 0, relative_floor / 2, factor};
  while (!try_cholesky(task, width) && task.inflation < 1e100) {
    task.inflation = task.inflation == 0 ? relative_floor : 16 * task.inflation;
  }
}

bool plain_cholesky(const double* matrix, size_t width, double inflation, double least_share, double* factor) {
  const std::vector<double> floors(width, 0.0);
  for (size_t j = 0; j < width; ++j) {
    if (!(matrix[triangle(j) + j] > 0)) return false;
  }
  return try_cholesky({matrix, floors.data(), inflation, least_share, factor}, width) &&
         std::all_of(factor, factor + triangle(width), [](double entry) { return std::isfinite(entry); });
}

void invert_triangle(const double* factor, size_t width, double* inverse) {
  if (is_wide_diagonal(factor, width)) return fill_diagonal(width, inverse, [&](size_t at) { return 1 / factor[at]; });
  in_pieces({0, width}, kPanel, product_cycles(width),
            [&](Range columns) { kernels().invert_columns(factor, width, columns, inverse); });
}

void factor_gradient(const double* whitener, const double* scatter, double count, size_t width, double* gradient) {
  const Scratch memory(width * width + triangle(width));
  double* full = memory.data();
  double* excess = full + width * width;
  unpack_symmetric(scatter, width, full);
  in_pieces({0, width}, kBand, 3 * product_cycles(width),
            [&](Range rows) { kernels().whitened_excess(whitener, full, width, count, rows, excess); });
  transposed_product(whitener, excess, width, gradient);
}

void transposed_product(const double* a, const double* b, size_t width, double* product) {
  if (is_wide_diagonal(a, width) && is_wide_diagonal(b, width))
    return fill_diagonal(width, product, [&](size_t at) { return a[at] * b[at]; });
  in_pieces({0, width}, kBand, product_cycles(width),
            [&](Range rows) { kernels().transposed_product(a, b, width, rows, product); });
}

std::vector<double> outer_square(const double* factor, size_t width) {
  const Scratch packed(triangle(width));
  in_pieces({0, width}, kBand, product_cycles(width),
            [&](Range rows) { kernels().triangle_square(factor, rows, packed.data()); });
  std::vector<double> product(width * width);
  unpack_symmetric(packed.data(), width, product.data());
  return product;
}

void unpack_symmetric(const double* packed, size_t width, double* full) {
  // A band at a time, so that the writes down a column share cache lines.
  for (size_t first = 0; first < width; first += kBand) {
    const size_t end = std::min(first + kBand, width);
    for (size_t i = first; i < end; ++i) std::copy_n(packed + triangle(i), i + 1, full + i * width);
    for (size_t j = 0; j < end; ++j) {
      for (size_t i = std::max(first, j + 1); i < end; ++i) full[j * width + i] = packed[triangle(i) + j];
    }
  }
}

double magnification(const double* whitener, const double* variances, size_t j) {
  double sum = 0;
  for (size_t i = 0; i <= j; ++i) sum += square(whitener[triangle(j) + i]) * variances[i];
  return sum;
}

}  // namespace bellmix
