#pragma once

// The terms of a block's log-densities. For distances, rows are centred first, so no digits are lost far from the
// origin.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

constexpr size_t kPanel = 4;
using Strip = Vec[kStripVectors];

// Rows [first, first + Height) of triangle * (x - loc) for one strip, in registers. `centred` holds the strip's
// earlier columns, and gains these unless this is the last panel.
template <size_t Height, bool Last, class Consume>
BELLMIX_INLINE void triangle_panel(const double* x, size_t first, const double* loc, const double* matrix,
                                   double* centred, Consume&& consume) {
  const double* row[Height];
  Strip z[Height];
  unroll<Height>([&](auto i) BELLMIX_LAMBDA { row[i] = matrix + triangle(first + i); });
  unroll<Height>([&](auto j) BELLMIX_LAMBDA {
    const size_t column = first + j;
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
      const Vec t = load(x + column * kBlockRows + v * kLanes) - loc[column];
      if constexpr (!Last) store(centred + column * kStripRows + v * kLanes, t);
      unroll<Height - j>([&](auto below) BELLMIX_LAMBDA {
        constexpr size_t i = j + below;
        z[i][v] = j == 0 ? t * row[i][column] : xsimd::fma(t, Vec(row[i][column]), z[i][v]);
      });
    });
  });
  for (size_t j = 0; j < first; ++j) {
    Strip t;
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { t[v] = load(centred + j * kStripRows + v * kLanes); });
    unroll<Height>([&](auto i) BELLMIX_LAMBDA {
      const Vec entry(row[i][j]);
      unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { z[i][v] = xsimd::fma(t[v], entry, z[i][v]); });
    });
  }
  unroll<Height>([&](auto i) BELLMIX_LAMBDA {
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { consume(first + i, v, z[i][v]); });
  });
}

// Hands every entry of triangle * (x - loc) for one strip to consume(column, vector, value).
template <size_t LastHeight, class Consume>
BELLMIX_INLINE void triangle_strip(const double* x, size_t width, const double* loc, const double* matrix,
                                   double* centred, Consume&& consume) {
  const size_t last = width - LastHeight;
  for (size_t first = 0; first < last; first += kPanel) {
    triangle_panel<kPanel, false>(x, first, loc, matrix, centred, consume);
  }
  triangle_panel<LastHeight, true>(x, last, loc, matrix, centred, consume);
}

constexpr size_t last_panel_height(size_t width) { return (width - 1) % kPanel + 1; }

// Runs add_squares(first row, sums) on each strip of so many vectors, and sends the sums to the sink.
template <size_t Vectors = kStripVectors, class AddSquares>
BELLMIX_INLINE void emit_distances(size_t rows, DistanceSink sink, AddSquares&& add_squares) {
  static_assert(kRowMultiple % (Vectors * kLanes) == 0);
  for (size_t i = 0; i < rows; i += Vectors * kLanes) {
    Vec sum[Vectors];
    unroll<Vectors>([&](auto v) BELLMIX_LAMBDA { sum[v] = Vec(0.0); });
    add_squares(i, sum);
    unroll<Vectors>([&](auto v) BELLMIX_LAMBDA {
      const size_t at = i + v * kLanes;
      store(sink.out + at, xsimd::fma(sum[v], Vec(sink.factor), load(sink.base + at) + sink.offset));
    });
  }
}

void full_distances(const double* x, size_t width, size_t rows, const double* loc, const double* whitener,
                    DistanceSink sink, double* scratch) {
  with_constant<kPanel>(last_panel_height(width), [&](auto height) BELLMIX_LAMBDA {
    const auto run = [&](size_t columns) BELLMIX_LAMBDA {
      emit_distances(rows, sink, [&](size_t i, Strip& sum) BELLMIX_LAMBDA {
        triangle_strip<height>(x + i, columns, loc, whitener, scratch,
                               [&](size_t, auto v, Vec z) BELLMIX_LAMBDA { sum[v] = xsimd::fma(z, z, sum[v]); });
      });
    };
    // A constant width removes the loops over panels.
    if (width == height) return run(height);
    run(width);
  });
}

void transform(const double* x, size_t width, size_t rows, const double* loc, const double* matrix, double* out,
               double* scratch) {
  with_constant<kPanel>(last_panel_height(width), [&](auto height) BELLMIX_LAMBDA {
    for (size_t i = 0; i < rows; i += kStripRows) {
      triangle_strip<height>(x + i, width, loc, matrix, scratch, [&](size_t j, auto v, Vec z) BELLMIX_LAMBDA {
        store(out + j * kBlockRows + i + v * kLanes, z);
      });
    }
  });
}

// Calls take(k, vector, offsets[k] + the inner product of slopes' row k and x) for one strip, in the order of k.
template <class Take>
BELLMIX_INLINE void linear_strip(const double* x, size_t width, const double* slopes, const double* offsets,
                                 size_t count, Take&& take) {
  for (size_t first = 0; first < count; first += kPanel) {
    with_constant<kPanel>(count - first < kPanel ? count - first : kPanel, [&](auto height) BELLMIX_LAMBDA {
      Strip sum[height];
      const auto each_sum = [&](auto&& visit) BELLMIX_LAMBDA {
        unroll<height>([&](auto k) BELLMIX_LAMBDA {
          unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { visit(first + k, v, sum[k][v]); });
        });
      };
      each_sum([&](size_t k, size_t, Vec& own) BELLMIX_LAMBDA { own = Vec(offsets[k]); });
      for (size_t j = 0; j < width; ++j) {
        each_sum([&](size_t k, size_t v, Vec& own) BELLMIX_LAMBDA {
          own = xsimd::fma(load(x + j * kBlockRows + v * kLanes), Vec(slopes[k * width + j]), own);
        });
      }
      each_sum(take);
    });
  }
}

void linear_scores(const double* x, size_t width, size_t rows, const double* slopes, const double* offsets,
                   size_t count, double* joint) {
  for (size_t i = 0; i < rows; i += kStripRows) {
    linear_strip(x + i, width, slopes, offsets, count, [&](size_t k, size_t v, Vec own) BELLMIX_LAMBDA {
      double* place = joint + k * kBlockRows + i + v * kLanes;
      store(place, load(place) + own);
    });
  }
}

void highest_scores(const double* x, size_t width, size_t rows, const double* slopes, const double* offsets,
                    size_t count, double* index) {
  for (size_t i = 0; i < rows; i += kStripRows) {
    Strip top;
    Strip best;
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
      top[v] = Vec(-kInf);
      best[v] = Vec(0.0);
    });
    linear_strip(x + i, width, slopes, offsets, count, [&](size_t k, auto v, Vec own) BELLMIX_LAMBDA {
      best[v] = raised(best[v], keep(own > top[v], Vec(static_cast<double>(static_cast<int>(k)))));
      top[v] = raised(top[v], own);
    });
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { store(index + i + v * kLanes, best[v]); });
  }
}

void add_interval(const double* x, size_t rows, double low, double high, double log_height, double* joint) {
  for (size_t i = 0; i < rows; i += kLanes) {
    const Vec v = load(x + i);
    store(joint + i,
          load(joint + i) + xsimd::select((v < low) | (v > high), Vec(-kInf), keep(!xsimd::isnan(v), Vec(log_height))));
  }
}

template <bool WithGaps>
void diagonal_distances(const double* x, size_t width, size_t rows, const double* loc, const double* inverse_scale,
                        DistanceSink sink) {
  const auto run = [&](size_t columns) BELLMIX_LAMBDA {
    // Each vector is one chain of multiply-adds, and it takes four to hide their latency.
    emit_distances<4>(rows, sink, [&](size_t i, Vec* sum) BELLMIX_LAMBDA {
      for (size_t j = 0; j < columns; ++j) {
        unroll<4>([&](auto v) BELLMIX_LAMBDA {
          const Vec z = offset_from<WithGaps>(load(x + j * kBlockRows + i + v * kLanes), loc[j]) * inverse_scale[j];
          sum[v] = xsimd::fma(z, z, sum[v]);
        });
      }
    });
  };
  if (width > 2) return run(width);
  with_constant<2>(width, run);
}

}  // namespace
}  // namespace bellmix
