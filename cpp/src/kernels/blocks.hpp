#pragma once

// Moving rows into and out of blocks.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

template <class T>
BELLMIX_INLINE T read_unaligned(const char* p) {
  T value;
  std::memcpy(&value, p, sizeof value);
  return value;
}

template <class T>
BELLMIX_INLINE Vec load_cells(const char* p) {
  if constexpr (std::is_same_v<T, double>) {
    return load(reinterpret_cast<const double*>(p));
  } else {
    using Narrow = float __attribute__((vector_size(kLanes * sizeof(float))));
    using Wide = double __attribute__((vector_size(kLanes * sizeof(double))));
    return Vec(__builtin_convertvector(read_unaligned<Narrow>(p), Wide));
  }
}

template <std::uint64_t Parity>
struct EveryOther {
  static constexpr std::uint64_t get(size_t lane, size_t /*size*/) { return 2 * lane + Parity; }
};

// Separates N interleaved sequences, for N a power of two. With N = kLanes, this is a transpose.
template <size_t N>
BELLMIX_INLINE void deinterleave(Vec* v) {
  constexpr auto kEven = xsimd::make_batch_constant<std::uint64_t, EveryOther<0>, Vec::arch_type>();
  constexpr auto kOdd = xsimd::make_batch_constant<std::uint64_t, EveryOther<1>, Vec::arch_type>();
  unroll<__builtin_ctzll(N)>([&](auto /*round*/) BELLMIX_LAMBDA {
    Vec next[N];
    unroll<N / 2>([&](auto i) BELLMIX_LAMBDA {
      next[i] = xsimd::shuffle(v[2 * i], v[2 * i + 1], kEven);
      next[N / 2 + i] = xsimd::shuffle(v[2 * i], v[2 * i + 1], kOdd);
    });
    unroll<N>([&](auto i) BELLMIX_LAMBDA { v[i] = next[i]; });
  });
}

// Copies N adjacent columns from vectors that lie `step` bytes apart, and notes any NaN.
template <class T, size_t N>
BELLMIX_INLINE void copy_tile(const char* from, std::ptrdiff_t step, const double* scales, double* x, Mask& missing) {
  Vec v[N];
  unroll<N>([&](auto i) BELLMIX_LAMBDA { v[i] = load_cells<T>(from + static_cast<std::ptrdiff_t>(i) * step); });
  deinterleave<N>(v);
  unroll<N>([&](auto j) BELLMIX_LAMBDA {
    missing = missing | xsimd::isnan(v[j]);
    store(x + j * kBlockRows, v[j] * scales[j]);
  });
}

// Copies whole vectors of rows if the layout allows, and returns the number of rows copied.
template <class T>
size_t gather_vectors(Cells cells, const size_t* columns, const double* scales, size_t width, double* x, Mask& nans) {
  constexpr auto kCell = static_cast<std::ptrdiff_t>(sizeof(T));
  const size_t rows = cells.rows / kLanes * kLanes;
  const auto at = [&](size_t i, size_t j) BELLMIX_LAMBDA {
    return cells.data + static_cast<std::ptrdiff_t>(i) * cells.row_stride +
           static_cast<std::ptrdiff_t>(columns[j]) * cells.column_stride;
  };
  Mask missing(false);
  bool adjacent = cells.column_stride == kCell;
  for (size_t j = 1; j < width; ++j) adjacent = adjacent && columns[j] == columns[0] + j;
  const bool dense = adjacent && cells.row_stride == static_cast<std::ptrdiff_t>(width) * kCell;
  if (cells.row_stride == kCell) {
    for (size_t j = 0; j < width; ++j) {
      for (size_t i = 0; i < rows; i += kLanes)
        copy_tile<T, 1>(at(i, j), 0, scales + j, x + j * kBlockRows + i, missing);
    }
  } else if (dense && width == 2) {
    for (size_t i = 0; i < rows; i += kLanes) copy_tile<T, 2>(at(i, 0), kLanes * kCell, scales, x + i, missing);
  } else if (dense && width == 4) {
    for (size_t i = 0; i < rows; i += kLanes) copy_tile<T, 4>(at(i, 0), kLanes * kCell, scales, x + i, missing);
  } else if (adjacent && width >= kLanes) {
    for (size_t i = 0; i < rows; i += kLanes) {
      for (size_t next = 0; next < width; next += kLanes) {
        const size_t j = next + kLanes <= width ? next : width - kLanes;  // the last tile overlaps its neighbour
        copy_tile<T, kLanes>(at(i, j), cells.row_stride, scales + j, x + j * kBlockRows + i, missing);
      }
    }
  } else {
    return 0;
  }
  nans = missing;
  return rows;
}

template <class T>
bool gather_as(Cells cells, const size_t* columns, const double* scales, size_t width, size_t padded, double* x) {
  Mask missing(false);
  const size_t done = gather_vectors<T>(cells, columns, scales, width, x, missing);
  if (done == padded) return xsimd::any(missing);
  for (size_t j = 0; j < width; ++j) {
    double* column = x + j * kBlockRows;
    const char* cell = cells.data + static_cast<std::ptrdiff_t>(done) * cells.row_stride +
                       static_cast<std::ptrdiff_t>(columns[j]) * cells.column_stride;
    const double scale = scales[j];
    for (size_t i = cells.rows / kLanes * kLanes; i < padded; i += kLanes) store(column + i, Vec(1.0));
#pragma GCC unroll 4
    for (size_t i = done; i < cells.rows; ++i, cell += cells.row_stride) column[i] = read_unaligned<T>(cell) * scale;
  }
  for (size_t j = 0; j < width; ++j) {
    for (size_t i = done; i < cells.rows; i += kLanes) missing = missing | xsimd::isnan(load(x + j * kBlockRows + i));
  }
  return xsimd::any(missing);
}

bool gather(Cells cells, const size_t* columns, const double* scales, size_t width, size_t padded, double* x) {
  return cells.single_precision ? gather_as<float>(cells, columns, scales, width, padded, x)
                                : gather_as<double>(cells, columns, scales, width, padded, x);
}

void blank_idle_rows(const double* weights, size_t width, size_t rows, double fill, double* x) {
  for (size_t i = 0; i < rows; i += kLanes) {
    const Mask idle = load(weights + i) == 0.0;
    if (width > 2 && xsimd::none(idle)) continue;
    for (size_t j = 0; j < width; ++j) {
      double* cell = x + j * kBlockRows + i;
      store(cell, xsimd::select(idle, Vec(fill), load(cell)));
    }
  }
}

bool mark_observed(const double* x, size_t rows, double* observed) {
  Mask unseen(false);
  for (size_t i = 0; i < rows; i += kLanes) {
    const Vec marks = xsimd::select(xsimd::isnan(load(x + i)), load(observed + i), Vec(1.0));
    store(observed + i, marks);
    unseen = unseen | (marks == 0.0);
  }
  return xsimd::any(unseen);
}

void scatter(const double* x, size_t width, size_t rows, double* out) {
  const size_t whole = width >= kLanes ? rows / kLanes * kLanes : 0;
  for (size_t i = 0; i < whole; i += kLanes) {
    for (size_t next = 0; next < width; next += kLanes) {
      const size_t j = next + kLanes <= width ? next : width - kLanes;
      Vec v[kLanes];
      unroll<kLanes>([&](auto c) BELLMIX_LAMBDA { v[c] = load(x + (j + c) * kBlockRows + i); });
      deinterleave<kLanes>(v);
      unroll<kLanes>([&](auto r) BELLMIX_LAMBDA { store(out + (i + r) * width + j, v[r]); });
    }
  }
  for (size_t j = 0; j < width; ++j) {
#pragma GCC unroll 4
    for (size_t i = whole; i < rows; ++i) out[i * width + j] = x[j * kBlockRows + i];
  }
}

void fill_columns(const double* values, size_t width, size_t rows, double* x) {
  for (size_t j = 0; j < width; ++j) {
    const Vec value(values[j]);
    for (size_t i = 0; i < rows; i += kStripRows) {
      unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { store(x + j * kBlockRows + i + v * kLanes, value); });
    }
  }
}

void subtract_from_columns(const double* values, size_t width, size_t rows, double* x) {
  for (size_t j = 0; j < width; ++j, x += kBlockRows) {
    const Vec value(values[j]);
    for (size_t i = 0; i < rows; i += kStripRows) {
      unroll<kStripVectors>([&](auto v)
                                BELLMIX_LAMBDA { store(x + i + v * kLanes, load(x + i + v * kLanes) - value); });
    }
  }
}

double extend_range(const double* x, size_t rows, double* least, double* greatest) {
  Vec low(*least);
  Vec high(*greatest);
  Vec count(0.0);
  const auto take = [&](Vec v) BELLMIX_LAMBDA {
    low = lowered(low, v);
    high = raised(high, v);
    count += keep(!xsimd::isnan(v), Vec(1.0));
  };
  size_t i = 0;
  for (; i + kLanes <= rows; i += kLanes) take(load(x + i));
  if (i < rows) {
    double rest[kLanes];
    for (size_t lane = 0; lane < kLanes; ++lane) rest[lane] = i + lane < rows ? x[i + lane] : kNaN;
    take(load(rest));
  }
  *least = xsimd::reduce_min(low);
  *greatest = xsimd::reduce_max(high);
  return xsimd::reduce_add(count);
}

size_t unit_rows(size_t width, size_t rows, double* x) {
  Vec undefined(0.0);
  for (size_t i = 0; i < rows; i += kStripRows) {
    const auto each_cell = [&](auto&& visit) BELLMIX_LAMBDA {
      for (size_t j = 0; j < width; ++j) {
        unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { visit(v, x + j * kBlockRows + i + v * kLanes); });
      }
    };
    Vec factor[kStripVectors];
    // A length near either end of the range of doubles takes a second round.
    for (int round = 0; round < 2; ++round) {
      unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { factor[v] = Vec(0.0); });
      each_cell([&](auto v, double* cell)
                    BELLMIX_LAMBDA { factor[v] = xsimd::fma(load(cell), load(cell), factor[v]); });
      bool in_range = true;
      unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
        const Mask tiny = factor[v] < 1e-280;
        const Mask huge = factor[v] > 1e280;
        in_range = in_range && xsimd::none(tiny | huge);
        factor[v] = xsimd::select(tiny, Vec(round == 0 ? 0x1p620 : kNaN),
                                  xsimd::select(huge, Vec(round == 0 ? 0x1p-620 : kNaN), 1.0 / xsimd::sqrt(factor[v])));
      });
      each_cell([&](auto v, double* cell) BELLMIX_LAMBDA { store(cell, load(cell) * factor[v]); });
      if (in_range) break;
    }
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA { undefined += keep(xsimd::isnan(factor[v]), Vec(1.0)); });
  }
  return static_cast<size_t>(xsimd::reduce_add(undefined));
}

void unit_circle(double period, size_t rows, double* x) {
  for (size_t i = 0; i < rows; i += kLanes) {
    const SinCos angle = sincos_turn(load(x + i), period);
    store(x + i, angle.cos);
    store(x + kBlockRows + i, angle.sin);
  }
}

}  // namespace
}  // namespace bellmix
