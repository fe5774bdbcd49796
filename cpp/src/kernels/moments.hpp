#pragma once

// Weighted moments of a block's rows about a component's location.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

// Up to this width, all of a component's sums fit in registers.
constexpr size_t kRegisterWidth = kManyRegisters ? 6 : 3;
constexpr size_t kTile = kManyRegisters ? 4 : 3;

template <size_t Width>
void moments_in_registers(const double* x, size_t rows, const double* loc, const double* w, double* sums) {
  constexpr size_t kSums = 1 + Width + triangle(Width);
  // Few sums leave the adders waiting, so narrow blocks keep several copies.
  constexpr size_t kCopies = kSums <= 6 ? 2 : 1;
  Vec sum[kCopies][kSums];
  unroll<kCopies * kSums>([&](auto i) BELLMIX_LAMBDA { sum[i / kSums][i % kSums] = Vec(0.0); });
  for (size_t row = 0; row < rows; row += kCopies * kLanes) {
    unroll<kCopies>([&](auto copy) BELLMIX_LAMBDA {
      const Vec weight = load(w + row + copy * kLanes);
      Vec t[Width];
      sum[copy][0] += weight;
      unroll<Width>([&](auto i) BELLMIX_LAMBDA {
        t[i] = load(x + i * kBlockRows + row + copy * kLanes) - loc[i];
        const Vec weighted = weight * t[i];
        sum[copy][1 + i] += weighted;
        unroll<i + 1>([&](auto j) BELLMIX_LAMBDA {
          Vec& entry = sum[copy][1 + Width + triangle(i) + j];
          entry = xsimd::fma(weighted, t[j], entry);
        });
      });
    });
  }
  if constexpr (kCopies == 2) unroll<kSums>([&](auto i) BELLMIX_LAMBDA { sum[0][i] += sum[1][i]; });
  add_lane_sums<kSums>(sum[0], sums);
}

// Adds the inner products of Height columns of `a` with Width columns of `b` to row_of(i)[0 .. Width).
template <size_t Height, size_t Width, class RowOf>
BELLMIX_INLINE void product_tile(const double* a, const double* b, size_t rows, RowOf&& row_of) {
  Vec sum[Height * Width];
  unroll<Height * Width>([&](auto i) BELLMIX_LAMBDA { sum[i] = Vec(0.0); });
  for (size_t row = 0; row < rows; row += kLanes) {
    Vec right[Width];
    unroll<Width>([&](auto j) BELLMIX_LAMBDA { right[j] = load(b + j * kBlockRows + row); });
    unroll<Height>([&](auto i) BELLMIX_LAMBDA {
      const Vec left = load(a + i * kBlockRows + row);
      unroll<Width>([&](auto j)
                        BELLMIX_LAMBDA { sum[i * Width + j] = xsimd::fma(left, right[j], sum[i * Width + j]); });
    });
  }
  double totals[Height * Width + kLanes];
  sum_lanes<Height * Width>(sum, totals);
  unroll<Height>([&](auto i) BELLMIX_LAMBDA {
    double* out = row_of(i);
    for (size_t j = 0; j < Width; ++j) out[j] += totals[i * Width + j];
  });
}

// Stages y = root * (x - loc) for Height columns from `first`, and adds their rows of the moments.
template <size_t Height>
BELLMIX_INLINE void moment_panel(const double* x, size_t first, size_t rows, const double* loc, const double* root,
                                 double* y, double* first_moments, double* second_moments) {
  constexpr size_t kSums = Height + triangle(Height);
  Vec sum[kSums];
  unroll<kSums>([&](auto i) BELLMIX_LAMBDA { sum[i] = Vec(0.0); });
  Vec centre[Height];
  unroll<Height>([&](auto i) BELLMIX_LAMBDA { centre[i] = Vec(loc[first + i]); });
  for (size_t row = 0; row < rows; row += kLanes) {
    const Vec scale = load(root + row);
    Vec t[Height];
    unroll<Height>([&](auto i) BELLMIX_LAMBDA {
      const size_t at = (first + i) * kBlockRows + row;
      t[i] = (load(x + at) - centre[i]) * scale;
      store(y + at, t[i]);
      sum[i] = xsimd::fma(t[i], scale, sum[i]);
      unroll<i + 1>([&](auto j) BELLMIX_LAMBDA {
        Vec& entry = sum[Height + triangle(i) + j];
        entry = xsimd::fma(t[i], t[j], entry);
      });
    });
  }
  double totals[kSums + kLanes];
  sum_lanes<kSums>(sum, totals);
  unroll<Height>([&](auto i) BELLMIX_LAMBDA {
    first_moments[first + i] += totals[i];
    double* out = second_moments + triangle(first + i) + first;
    for (size_t j = 0; j <= i; ++j) out[j] += totals[Height + triangle(i) + j];
  });
  for (size_t j = 0; j < first; j += kTile) {
    product_tile<Height, kTile>(y + first * kBlockRows, y + j * kBlockRows, rows,
                                [&](size_t i) BELLMIX_LAMBDA { return second_moments + triangle(first + i) + j; });
  }
}

// Where clusters are apart, few of a block's rows matter to a component. If so, this packs those rows and their
// weights into `packed`, and returns their padded number. Otherwise it returns `rows`.
size_t pack_rows_that_matter(const double* x, size_t width, size_t rows, const double* w, const double* responsibility,
                             double* packed) {
  Vec largest(0.0);
  for (size_t row = 0; row < rows; row += kLanes) largest = xsimd::max(largest, load(responsibility + row));
  const Vec least(1e-20 * xsimd::reduce_max(largest));
  Vec count(0.0);
  for (size_t row = 0; row < rows; row += kLanes) count += keep(load(responsibility + row) > least, Vec(1.0));
  if (xsimd::reduce_add(count) > static_cast<double>(rows) * (width < 64 ? 0.3 : 0.6)) return rows;
  size_t index[kBlockRows];
  size_t kept = 0;
  for (size_t row = 0; row < rows; row += kLanes) {
    for (std::uint64_t mask = (load(responsibility + row) > least).mask(); mask != 0; mask &= mask - 1) {
      index[kept++] = row + static_cast<size_t>(__builtin_ctzll(mask));
    }
  }
  const size_t padded = (kept + kLanes - 1) / kLanes * kLanes;
  for (size_t i = kept; i < padded; ++i) index[i] = index[0];
  for (size_t i = 0; i < padded; i += kLanes) {
    for (size_t j = 0; j <= width; ++j) {
      const double* column = j < width ? x + j * kBlockRows : w;
      unroll<kLanes>([&](auto lane) BELLMIX_LAMBDA { packed[j * kBlockRows + i + lane] = column[index[i + lane]]; });
    }
  }
  for (size_t i = kept; i < padded; ++i) packed[width * kBlockRows + i] = 0;
  return padded;
}

void full_moments(const double* x, size_t width, size_t rows, const double* loc, const double* w,
                  const double* responsibility, double* sums, double* scratch) {
  if (width <= kRegisterWidth) {
    return with_constant<kRegisterWidth>(width, [&](auto n) { moments_in_registers<n>(x, rows, loc, w, sums); });
  }
  double* root = scratch + width * kBlockRows;
  if (const size_t few = width >= 12 ? pack_rows_that_matter(x, width, rows, w, responsibility, scratch) : rows;
      few < rows) {
    if (few == 0) return;
    x = scratch;
    w = root;
    rows = few;
  }
  Vec total(0.0);
  for (size_t row = 0; row < rows; row += kLanes) {
    total += load(w + row);
    store(root + row, xsimd::sqrt(load(w + row)));
  }
  sums[0] += xsimd::reduce_add(total);
  for (size_t first = 0; first < width; first += kTile) {
    with_constant<kTile>(width - first < kTile ? width - first : kTile, [&](auto height) BELLMIX_LAMBDA {
      moment_panel<height>(x, first, rows, loc, root, scratch, sums + 1, sums + 1 + width);
    });
  }
}

void cross_products(const double* w, size_t count, const double* x, size_t width, size_t rows, double* sums,
                    size_t stride) {
  for (size_t j = 0; j < width; j += kTile) {
    with_constant<kTile>(width - j < kTile ? width - j : kTile, [&](auto columns) BELLMIX_LAMBDA {
      for (size_t k = 0; k < count; k += kTile) {
        with_constant<kTile>(count - k < kTile ? count - k : kTile, [&](auto height) BELLMIX_LAMBDA {
          product_tile<height, columns>(w + k * kBlockRows, x + j * kBlockRows, rows,
                                        [&](size_t i) BELLMIX_LAMBDA { return sums + (k + i) * stride + j; });
        });
      }
    });
  }
}

template <size_t Width, bool WithGaps>
BELLMIX_INLINE void diagonal_panel(const double* x, size_t rows, const double* loc, const double* w, double* total,
                                   double* first_moments, double* second_moments) {
  Vec sum[2 * Width];
  Vec weights(0.0);
  unroll<2 * Width>([&](auto i) BELLMIX_LAMBDA { sum[i] = Vec(0.0); });
  for (size_t row = 0; row < rows; row += kLanes) {
    const Vec weight = load(w + row);
    weights += weight;
    unroll<Width>([&](auto j) BELLMIX_LAMBDA {
      const Vec t = offset_from<WithGaps>(load(x + j * kBlockRows + row), loc[j]);
      const Vec weighted = weight * t;
      sum[j] += weighted;
      sum[Width + j] = xsimd::fma(weighted, t, sum[Width + j]);
    });
  }
  double totals[2 * Width + kLanes];
  sum_lanes<2 * Width>(sum, totals);
  for (size_t j = 0; j < Width; ++j) first_moments[j] += totals[j];
  for (size_t j = 0; j < Width; ++j) second_moments[j] += totals[Width + j];
  if (total != nullptr) *total += xsimd::reduce_add(weights);
}

// All components take their turn on a panel of columns while it is in the nearest cache.
template <bool WithGaps>
void diagonal_moments(const double* x, size_t width, size_t rows, const ComponentRun& run, const double* w,
                      double* sums) {
  constexpr size_t kColumns = kManyRegisters ? 8 : 4;
  for (size_t j = 0; j < width; j += kColumns) {
    with_constant<kColumns>(width - j < kColumns ? width - j : kColumns, [&](auto n) BELLMIX_LAMBDA {
      for (size_t k = 0; k < run.count; ++k) {
        const double* loc = run.loc + k * run.loc_stride;
        double* own = sums + k * run.sums_stride;
        if (n == 1 && width == 1 && !WithGaps) {
          moments_in_registers<1>(x, rows, loc, w + k * kBlockRows, own);
        } else if (j == 0) {
          diagonal_panel<n, WithGaps>(x, rows, loc, w + k * kBlockRows, own, own + 1, own + 1 + width);
        } else {
          diagonal_panel<n, WithGaps>(x + j * kBlockRows, rows, loc + j, w + k * kBlockRows, nullptr, own + 1 + j,
                                      own + 1 + width + j);
        }
      }
    });
  }
}

}  // namespace
}  // namespace bellmix
