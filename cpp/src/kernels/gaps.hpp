#pragma once

// Missing cells under a Gaussian with precision P. With M the missing columns and t = x - loc, zero on M:
//
//   their conditional covariance is inv(P[M, M]), and their conditional mean is loc[M] - inv(P[M, M]) (P t)[M];
//   the row filled with that mean has the distance of the observed cells; and
//   the observed cells' covariance has determinant det(cov) det(P[M, M]).
//
// The cost grows with the missing cells alone, and no pattern is cached.

#include "kernels/elementary.hpp"
#include "support/checkpoint.hpp"

namespace bellmix {
namespace {

void mark_gaps(const double* x, size_t width, size_t rows, double* observed, double* missing) {
  for (size_t i = 0; i < rows; i += kLanes) {
    Vec count(static_cast<double>(width));
    for (size_t j = 0; j < width; ++j) {
      const Vec mark = keep(xsimd::isnan(load(x + j * kBlockRows + i)), Vec(1.0));
      if (missing != nullptr) store(missing + j * kBlockRows + i, mark);
      count -= mark;
    }
    store(observed + i, count);
  }
}

// Calls visit(row) wherever test(values) holds in a block column. The rows are listed first, eight at a time and with
// room to overshoot, since a loop that stops at each mask's end would be mispredicted.
template <class Test, class Visit>
BELLMIX_INLINE void for_each_row_where(const double* values, size_t rows, Test&& test, Visit&& visit) {
  std::uint32_t found[kBlockRows + 8];
  std::uint32_t count = 0;
  for (std::uint32_t i = 0; i < rows; i += kRowMultiple) {
    std::uint64_t mask = 0;
    unroll<kRowMultiple / kLanes>(
        [&](auto v) BELLMIX_LAMBDA { mask |= test(load(values + i + v * kLanes)).mask() << (v * kLanes); });
    do {
      unroll<8>([&](auto /*slot*/) BELLMIX_LAMBDA {
        found[count] = i + static_cast<std::uint32_t>(__builtin_ctzll(mask | std::uint64_t{1} << 63));
        count += mask != 0 ? 1 : 0;
        mask &= mask - 1;
      });
    } while (mask != 0);
  }
  for (std::uint32_t at = 0; at < count; ++at) visit(found[at]);
}

Gaps find_gaps(const double* x, size_t width, size_t rows, std::uint32_t* lists, double* observed) {
  std::uint32_t* row = lists;
  std::uint32_t* start = row + kBlockRows;
  std::uint32_t* column = start + kBlockRows + 1;
  const auto all = static_cast<double>(width);
  mark_gaps(x, width, rows, observed, nullptr);

  // Rows are listed by their number of gaps, up to a few, so that the loops over gaps become predictable.
  constexpr std::uint32_t kClasses = 4;
  std::uint32_t next[kBlockRows];
  std::uint32_t listed = 0;
  std::uint32_t cells = 0;
  for (std::uint32_t i = 0; i < rows; ++i) next[i] = static_cast<std::uint32_t>(static_cast<int>(all - observed[i]));
  for (std::uint32_t gaps = 1; gaps <= kClasses && gaps <= width; ++gaps) {
    const double most = all - gaps;
    const double least = gaps < kClasses ? most : 0;
    for_each_row_where(
        observed, rows, [&](Vec count) BELLMIX_LAMBDA { return (count >= least) & (count <= most); },
        [&](std::uint32_t i) BELLMIX_LAMBDA { row[listed++] = i; });
  }
  for (std::uint32_t at = 0; at < listed; ++at) {
    start[at] = cells;
    cells += next[row[at]];
    next[row[at]] = start[at];
  }
  start[listed] = cells;
  for (std::uint32_t j = 0; j < width; ++j) {
    for_each_row_where(
        x + j * kBlockRows, rows, [](Vec cell) BELLMIX_LAMBDA { return xsimd::isnan(cell); },
        [&](std::uint32_t i) BELLMIX_LAMBDA { column[next[i]++] = j; });
  }
  return {listed, row, start, column};
}

// One vector of components, and the missing columns of one row. Count is their number, or 0 for any.
template <size_t Count>
class Conditional {
 public:
  BELLMIX_INLINE Conditional(const GapTables& tables, size_t lane, size_t width, const std::uint32_t* missing,
                             size_t count, Vec* scratch)
      : tables_(tables), lane_(lane), width_(width), missing_(missing), count_(count), shared_(scratch) {}

  BELLMIX_INLINE size_t count() const { return Count > 0 ? Count : count_; }
  BELLMIX_INLINE size_t column(size_t i) const { return missing_[i]; }
  BELLMIX_INLINE Vec entry(const double* table, size_t index) const { return load(table + index * kGapGroup + lane_); }

  // Inverts P[M, M] in place by sweeping, and returns the log of its determinant over its diagonal's.
  BELLMIX_INLINE Vec invert(bool with_log) {
    Vec* a = inverse();
    Vec* swept = pull();
    for (size_t i = 0; i < count(); ++i) {
      for (size_t j = 0; j <= i; ++j) a[triangle(i) + j] = precision(i, missing_[j]);
    }
    Vec log_ratio(0.0);
    Vec product(1.0);
    for (size_t p = 0; p < count(); ++p) {
      if (Count == 0 && p >= 31) checkpoint();
      // Rounding can push a pivot of a nearly singular matrix to zero or below.
      const Vec diagonal = precision(p, missing_[p]);
      const Vec pivot = p == 0 ? diagonal : xsimd::max(a[triangle(p) + p], diagonal * 1e-17);
      const Vec reciprocal = 1.0 / pivot;
      if (p > 0) product *= diagonal * reciprocal;
      if (with_log && p > 0 && (p % 16 == 0 || p + 1 == count())) {
        log_ratio -= log_normal(product);
        product = Vec(1.0);
      }
      for (size_t i = 0; i < count(); ++i) swept[i] = a[i < p ? triangle(p) + i : triangle(i) + p];
      for (size_t i = 0; i < count(); ++i) {
        const Vec scaled = swept[i] * reciprocal;
        for (size_t j = 0; j <= i; ++j) a[triangle(i) + j] = xsimd::fnma(scaled, swept[j], a[triangle(i) + j]);
      }
      for (size_t i = 0; i < count(); ++i) a[i < p ? triangle(p) + i : triangle(i) + p] = swept[i] * reciprocal;
      a[triangle(p) + p] = -reciprocal;
    }
    return log_ratio;
  }

  // After invert(), which leaves minus the inverse.
  BELLMIX_INLINE Vec covariance(size_t i, size_t j) { return -inverse()[i < j ? triangle(j) + i : triangle(i) + j]; }

  BELLMIX_INLINE void write_means(const double* row, double* fills) {
    Vec* t = shared_;
    Vec* g = pull();
    for (size_t j = 0; j < width_; ++j) t[j] = row[j * kBlockRows] - entry(tables_.loc, j);
    for (size_t i = 0; i < count(); ++i) t[missing_[i]] = Vec(0.0);
    for (size_t i = 0; i < count(); ++i) {
      Vec even(0.0);
      Vec odd(0.0);
      size_t j = 0;
      for (; j + 2 <= width_; j += 2) {
        even = xsimd::fma(precision(i, j), t[j], even);
        odd = xsimd::fma(precision(i, j + 1), t[j + 1], odd);
      }
      g[i] = (j < width_ ? xsimd::fma(precision(i, j), t[j], even) : even) + odd;
    }
    for (size_t i = 0; i < count(); ++i) {
      Vec mean(0.0);
      for (size_t j = 0; j < count(); ++j) mean = xsimd::fnma(covariance(i, j), g[j], mean);
      store(fills + i * kGapGroup + lane_, mean + entry(tables_.loc, missing_[i]));
    }
  }

 private:
  BELLMIX_INLINE Vec precision(size_t i, size_t j) const { return entry(tables_.precision, missing_[i] * width_ + j); }
  BELLMIX_INLINE Vec* pull() { return Count > 0 ? own_ : shared_ + width_; }
  BELLMIX_INLINE Vec* inverse() { return pull() + count(); }

  const GapTables& tables_;
  size_t lane_;
  size_t width_;
  const std::uint32_t* missing_;
  size_t count_;
  Vec* shared_;
  Vec own_[Count + triangle(Count) + 1];
};

// Calls visit(conditional, lane, listed row, offset of its covariance among those kept) for each vector and row.
template <class Visit>
BELLMIX_INLINE void for_each_conditional(size_t width, const Gaps& gaps, const GapTables& tables, double* scratch,
                                         Visit&& visit) {
  for (size_t lane = 0; lane < tables.components; lane += kLanes) {
    for (size_t at = 0, offset = lane; at < gaps.rows; ++at) {
      const size_t count = gaps.start[at + 1] - gaps.start[at];
      const auto condition = [&](auto known) BELLMIX_LAMBDA {
        Conditional<known> row(tables, lane, width, gaps.column + gaps.start[at], count,
                               reinterpret_cast<Vec*>(scratch));
        visit(row, lane, at, offset);
      };
      if (count > 3) {
        condition(std::integral_constant<size_t, 0>{});
      } else {
        with_constant<3>(count, condition);
      }
      offset += triangle(count) * kGapGroup;
    }
  }
}

void condition_on_observed(const double* x, size_t width, const Gaps& gaps, const GapTables& tables, double* fills,
                           double* log_gains, double* kept, double* scratch) {
  for_each_conditional(width, gaps, tables, scratch,
                       [&](auto& row, size_t lane, size_t at, size_t offset) BELLMIX_LAMBDA {
                         Vec gain = -0.5 * row.invert(true);
                         row.write_means(x + gaps.row[at], fills + gaps.start[at] * kGapGroup);
                         for (size_t i = 0; i < row.count(); ++i) gain += row.entry(tables.log_gain, row.column(i));
                         store(log_gains + at * kGapGroup + lane, gain);
                         for (size_t i = 0; kept != nullptr && i < row.count(); ++i) {
                           for (size_t j = 0; j <= i; ++j)
                             store(kept + offset + (triangle(i) + j) * kGapGroup, row.covariance(i, j));
                         }
                       });
}

void add_gap_covariances(const double* x, size_t width, const Gaps& gaps, const GapTables& tables,
                         const double* weights, const double* kept, double* fills, double* sums, double* scratch) {
  for_each_conditional(
      width, gaps, tables, scratch, [&](auto& row, size_t lane, size_t at, size_t offset) BELLMIX_LAMBDA {
        const Vec weight = row.entry(weights, at);
        const auto add = [&](auto&& covariance) BELLMIX_LAMBDA {
          for (size_t i = 0; i < row.count(); ++i) {
            for (size_t j = 0; j <= i; ++j) {
              double* sum = sums + (triangle(row.column(i)) + row.column(j)) * kGapGroup + lane;
              store(sum, xsimd::fma(weight, covariance(i, j), load(sum)));
            }
          }
        };
        if (kept != nullptr)
          return add([&](size_t i, size_t j)
                         BELLMIX_LAMBDA { return load(kept + offset + (triangle(i) + j) * kGapGroup); });
        row.invert(false);
        row.write_means(x + gaps.row[at], fills + gaps.start[at] * kGapGroup);
        add([&](size_t i, size_t j) BELLMIX_LAMBDA { return row.covariance(i, j); });
      });
}

}  // namespace
}  // namespace bellmix
