#pragma once

// The pieces of linalg/triangles.hpp that one thread works on.

#include "kernels/tiles.hpp"

namespace bellmix {
namespace {

BELLMIX_INLINE double dot(const double* a, const double* b, size_t n) {
  size_t i = 0;
  double sum = 0;
  if (n >= kLanes) {
    Vec lanes(0.0);
    if (n >= 4 * kLanes) {
      Vec parts[4] = {lanes, lanes, lanes, lanes};
      for (; i + 4 * kLanes <= n; i += 4 * kLanes) {
        unroll<4>([&](auto v) BELLMIX_LAMBDA {
          parts[v] = xsimd::fma(load(a + i + v * kLanes), load(b + i + v * kLanes), parts[v]);
        });
      }
      lanes = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
    for (; i + kLanes <= n; i += kLanes) lanes = xsimd::fma(load(a + i), load(b + i), lanes);
    sum = xsimd::reduce_add(lanes);
  }
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

BELLMIX_INLINE void add_multiple(double factor, const double* x, size_t n, double* y) {
  size_t i = 0;
  for (; i + kLanes <= n; i += kLanes) store(y + i, xsimd::fma(load(x + i), Vec(factor), load(y + i)));
  for (; i < n; ++i) y[i] += factor * x[i];
}

// Finishes some columns of a row, given its products with their rows over all earlier columns.
template <size_t Width>
BELLMIX_INLINE void solve_columns(const CholeskyTask& task, size_t i, size_t first, const double* products,
                                  const double* inverses) {
  double* row = task.factor + triangle(i) + first;
  double found[Width];
  unroll<Width>([&](auto c) BELLMIX_LAMBDA {
    double left = task.matrix[triangle(i) + first + c] - products[c];
    unroll<c>([&](auto e) BELLMIX_LAMBDA { left -= found[e] * task.factor[triangle(first + c) + first + e]; });
    row[c] = found[c] = left * inverses[c];
  });
}

bool cholesky_part(const CholeskyTask& task, Range columns, Range rows) {
  const auto row_of = [&](size_t i) BELLMIX_LAMBDA { return task.factor + triangle(i); };
  for (size_t first = columns.first; first < columns.end; first += kTileRows) {
    const size_t end = first + kTileRows < columns.end ? first + kTileRows : columns.end;
    double inverses[kTileRows];
    for (size_t j = first; j < end; ++j) {
      const double variance = task.matrix[triangle(j) + j];
      if (j >= rows.first) {
        const double left = variance * (1 + task.inflation) - dot(row_of(j), row_of(j), j);
        if (variance > 0 && left < task.noise * variance) return false;
        row_of(j)[j] = left > task.floor[j] * task.floor[j] ? __builtin_sqrt(left) : task.floor[j];
      }
      inverses[j - first] = variance > 0 ? 1 / row_of(j)[j] : 0;
      for (size_t i = j + 1; i < end && j >= rows.first; ++i)
        row_of(i)[j] = (task.matrix[triangle(i) + j] - dot(row_of(i), row_of(j), j)) * inverses[j - first];
    }
    // Only the matrix's last columns can be fewer than a tile, and no row lies below those.
    in_tiles<kTileOthers>({end > rows.first ? end : rows.first, rows.end}, [&](auto height, size_t i) BELLMIX_LAMBDA {
      double products[height * kTileRows + kLanes];
      dot_tile<height, kTileRows>([&](size_t r) BELLMIX_LAMBDA { return row_of(i + r); },
                                  [&](size_t c) BELLMIX_LAMBDA { return row_of(first + c); }, first, products);
      unroll<height>([&](auto r) BELLMIX_LAMBDA {
        solve_columns<kTileRows>(task, i + r, first, products + r * kTileRows, inverses);
      });
    });
  }
  return true;
}

void invert_columns(const double* factor, size_t width, Range columns, double* inverse) {
  const auto earlier = [&](size_t j) BELLMIX_LAMBDA { return inverse + triangle(j); };
  in_tiles<kTileRows>({columns.first, width}, [&](auto height, size_t first) BELLMIX_LAMBDA {
    const auto coefficient = [&](size_t r, size_t j) BELLMIX_LAMBDA { return factor[triangle(first + r) + j]; };
    const auto out = [&](size_t r) BELLMIX_LAMBDA { return inverse + triangle(first + r); };
    const auto end_of = [&](size_t j) BELLMIX_LAMBDA { return j < columns.end ? j + 1 : columns.end; };
    for (size_t r = 0; r < height; ++r) {
      for (size_t c = columns.first; c < end_of(first + r); ++c) out(r)[c] = 0;
    }
    // Rows that end within the columns go in steps, each with a corner of its own.
    const size_t stepped = first < columns.end ? first : columns.end;
    for (size_t step = columns.first; step < stepped; step += kLanes) {
      const size_t end = step + kLanes < stepped ? step + kLanes : stepped;
      add_combinations<height>({end - 1, stepped}, {step, end}, coefficient, earlier, out);
      for (size_t j = step; j + 1 < end; ++j) {
        for (size_t r = 0; r < height; ++r) {
          for (size_t c = step; c <= j; ++c) out(r)[c] += coefficient(r, j) * earlier(j)[c];
        }
      }
    }
    if (first > columns.end) add_combinations<height>({columns.end, first}, columns, coefficient, earlier, out);
    for (size_t r = 0; r < height; ++r) {
      const size_t i = first + r;
      for (size_t j = first; j < i; ++j)
        add_multiple(coefficient(r, j), earlier(j) + columns.first, end_of(j) - columns.first, out(r) + columns.first);
      const double diagonal = 1 / coefficient(r, i);
      for (size_t c = columns.first; c < end_of(i); ++c) out(r)[c] *= -diagonal;
      if (i < columns.end) out(r)[i] = diagonal;
    }
  });
}

// Some rows of the lower triangle of A B', where B is a triangle and a(i) has row i of A. They may take its place.
template <size_t Height, class A, class Out>
BELLMIX_INLINE void times_transposed(size_t first, A&& a, const double* b, Out&& out) {
  const size_t tiled = (first + 1) / kTileRows * kTileRows;
  for (size_t r = 0; r < Height; ++r) {
    for (size_t j = first + r + 1; j-- > tiled;) out(r)[j] = dot(a(r), b + triangle(j), j + 1);
  }
  for (size_t end = tiled; end > 0; end -= kTileRows) {
    const size_t j = end - kTileRows;
    double products[Height * kTileRows + kLanes];
    dot_tile<Height, kTileRows>(a, [&](size_t c) BELLMIX_LAMBDA { return b + triangle(j + c); }, j, products);
    for (size_t r = 0; r < Height; ++r) {
      unroll<kTileRows>([&](auto c) BELLMIX_LAMBDA {
        unroll<c + 1>([&](auto e)
                          BELLMIX_LAMBDA { products[r * kTileRows + c] += a(r)[j + e] * b[triangle(j + c) + j + e]; });
      });
      for (size_t c = 0; c < kTileRows; ++c) out(r)[j + c] = products[r * kTileRows + c];
    }
  }
}

void triangle_square(const double* factor, Range rows, double* product) {
  in_tiles<kTileOthers>(rows, [&](auto height, size_t first) BELLMIX_LAMBDA {
    times_transposed<height>(
        first, [&](size_t r) BELLMIX_LAMBDA { return factor + triangle(first + r); }, factor,
        [&](size_t r) BELLMIX_LAMBDA { return product + triangle(first + r); });
  });
}

// Some rows of a lower triangle: row i is the sum over j in terms(i) of coefficient(i, j) times row(j).
template <size_t Height, class Terms, class Coefficient, class Row>
BELLMIX_INLINE void combine_into_triangle(size_t first, Terms&& terms, Coefficient&& coefficient, Row&& row,
                                          double* product) {
  const auto own = [&](size_t r, size_t j) BELLMIX_LAMBDA { return coefficient(first + r, j); };
  const auto out = [&](size_t r) BELLMIX_LAMBDA { return product + triangle(first + r); };
  const Range common{terms(first + Height - 1).first, terms(first).end};
  const size_t shared = Height == 1 ? first + 1 : (first + 1) / kLanes * kLanes;
  for (size_t at = triangle(first); at < triangle(first + Height); ++at) product[at] = 0;
  add_combinations<Height>(common, {0, shared}, own, row, out);
  for (size_t r = 0; r < Height && Height > 1; ++r) {
    const Range all = terms(first + r);
    const auto alone = [&](size_t /*r*/, size_t j) BELLMIX_LAMBDA { return own(r, j); };
    add_combinations<1>(all, {shared, first + r + 1}, alone, row, [&](size_t /*r*/) BELLMIX_LAMBDA { return out(r); });
    for (size_t j = all.first; j < common.first; ++j) add_multiple(own(r, j), row(j), shared, out(r));
    for (size_t j = common.end; j < all.end; ++j) add_multiple(own(r, j), row(j), shared, out(r));
  }
}

void whitened_excess(const double* whitener, const double* scatter, size_t width, double count, Range rows,
                     double* excess) {
  in_tiles<kTileRows>(rows, [&](auto height, size_t first) BELLMIX_LAMBDA {
    combine_into_triangle<height>(
        first, [](size_t i) BELLMIX_LAMBDA { return Range{0, i + 1}; },
        [&](size_t i, size_t j) BELLMIX_LAMBDA { return whitener[triangle(i) + j]; },
        [&](size_t j) BELLMIX_LAMBDA { return scatter + j * width; }, excess);
  });
  in_tiles<kTileOthers>(rows, [&](auto height, size_t first) BELLMIX_LAMBDA {
    const auto own = [&](size_t r) BELLMIX_LAMBDA { return excess + triangle(first + r); };
    times_transposed<height>(first, own, whitener, own);
    for (size_t r = 0; r < height; ++r) own(r)[first + r] -= count;
  });
}

void transposed_product(const double* a, const double* b, size_t width, Range rows, double* product) {
  in_tiles<kTileRows>(rows, [&](auto height, size_t first) BELLMIX_LAMBDA {
    combine_into_triangle<height>(
        first, [&](size_t i) BELLMIX_LAMBDA { return Range{i, width}; },
        [&](size_t i, size_t j) BELLMIX_LAMBDA { return a[triangle(j) + i]; },
        [&](size_t j) BELLMIX_LAMBDA { return b + triangle(j); }, product);
  });
}

}  // namespace
}  // namespace bellmix
