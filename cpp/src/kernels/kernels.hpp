#pragma once

// The table of SIMD kernels. table.cpp fills it once per instruction set.
//
// This header is compiled into objects of every instruction set, so it holds plain data and no inline code: the
// linker could otherwise keep an AVX-512 copy of a shared function.

#include <cstddef>
#include <cstdint>

namespace bellmix {

using std::size_t;

// A block holds up to kBlockRows rows, column by column, kBlockRows apart, so that SIMD lanes run over rows.
// Block kernels take a row count that is a multiple of kRowMultiple, and buffers aligned to 64 bytes.
constexpr size_t kBlockRows = 160;
constexpr size_t kRowMultiple = 32;

// Rows of the caller's array. Strides are in bytes.
struct Cells {
  const char* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
  size_t rows;
  bool single_precision;
};

// Where a distance kernel puts its result: out = base + offset + factor * (squared distance).
struct DistanceSink {
  const double* base;
  double* out;
  double offset;
  double factor;
};

// Neighbouring components, whose locations and sums lie these many doubles apart.
struct ComponentRun {
  const double* loc;
  size_t count = 1;
  size_t loc_stride = 0;
  size_t sums_stride = 0;
};

// Weighted sums over a block's rows.
struct BlockLikelihood {
  double log_likelihood;
  double log_certainty;  // of the largest responsibility in each row
};

// Sums of derivatives of t's log-kernel in eta = 1 / df and in tau, the log of a factor on the scale matrix.
enum TailDerivative : std::uint8_t { kByEta, kEtaInformation, kByEtaAndTau, kTauInformation, kByTau, kTailDerivatives };

// The log of t's normaliser over the Gaussian's in one dimension, in odd powers of a small eta.
constexpr double kStudentSeries[] = {-1.0 / 4, 1.0 / 24, -1.0 / 20, 17.0 / 112, -31.0 / 36, 691.0 / 88};

// Student's t in one dimension, with the coefficients of its two expansions. student_tails.hpp has the formulas.
struct StudentShape {
  static constexpr size_t kSeriesTerms = 42;
  static constexpr size_t kFractionTerms = 80;

  double loc;
  double scale;
  double eta;
  double log_peak;      // at unit scale
  double handover;      // the t^2 beyond which the fraction serves
  size_t series_terms;  // even
  size_t fraction_terms;
  double series[kSeriesTerms];
  double fraction[kFractionTerms];
};

// A Gaussian in the plane: its mean, and its whitener as a packed triangle.
struct PlaneGaussian {
  double loc[2];
  double whitener[3];
};

// The missing cells of a block, row by row.
struct Gaps {
  size_t rows;                  // that have some
  const std::uint32_t* row;     // their indices
  const std::uint32_t* start;   // where each one's cells begin in `column`, and where the last one's end
  const std::uint32_t* column;  // rising within a row
};

// Rows with gaps all differ, so there SIMD lanes run over components, in groups of this many.
constexpr size_t kGapGroup = 8;

// A group's parameters. Every entry has kGapGroup values.
struct GapTables {
  size_t components;
  const double* loc;
  const double* precision;  // width x width
  const double* log_gain;   // of the density, when this column alone is integrated out
};

struct Range {
  size_t first;
  size_t end;
};

// The factorisation of matrix + inflation * diag(matrix), with each pivot raised to its floor.
struct CholeskyTask {
  const double* matrix;
  const double* floor;
  double inflation;
  double noise;  // the share of a variance under which a squared pivot means nothing
  double* factor;
};

// A parameter of an elementwise kernel: one value for each element or, if shared, the first for all.
struct Each {
  const double* values;
  bool shared = true;
};

struct Kernels {
  const char* name;

  // Copies the listed columns into a block, times their scales, and pads it with ones. True if a cell is NaN.
  bool (*gather)(Cells cells, const size_t* columns, const double* scales, size_t width, size_t padded, double* x);
  // Sets the cells of rows with zero weight to `fill`, so that their values can affect nothing.
  void (*blank_idle_rows)(const double* weights, size_t width, size_t rows, double fill, double* x);
  // Sets `observed` to one where a column is not NaN. True if it still holds a zero.
  bool (*mark_observed)(const double* x, size_t rows, double* observed);
  // Writes a block out as row-major rows of `width` values.
  void (*scatter)(const double* x, size_t width, size_t rows, double* out);
  // Fills each column of a block with its own value.
  void (*fill_columns)(const double* values, size_t width, size_t rows, double* x);
  decltype(fill_columns) subtract_from_columns;
  // Widens [low, high] to hold a block's column, and returns the number of its cells that are not NaN.
  double (*extend_range)(const double* x, size_t rows, double* low, double* high);
  // Turns a column of angles into their cosines, in place, and their sines, in the next column.
  void (*unit_circle)(double period, size_t rows, double* x);
  // Scales each row of a block to unit length. Returns the number of rows that have no direction, and become NaN.
  size_t (*unit_rows)(size_t width, size_t rows, double* x);

  // Adds offsets[k] + the inner product of slopes' row k and x to joint's column k.
  void (*linear_scores)(const double* x, size_t width, size_t rows, const double* slopes, const double* offsets,
                        size_t count, double* joint);
  // Writes the k of each row's highest such score, as a double, or 0 if it has none.
  decltype(linear_scores) highest_scores;
  // Adds log_height where x is in [low, high], nothing where it is NaN, and minus infinity elsewhere.
  void (*add_interval)(const double* x, size_t rows, double low, double high, double log_height, double* joint);
  // Squared length of whitener * (x - loc). Triangles are packed by rows. Scratch: width * kRowMultiple.
  void (*full_distances)(const double* x, size_t width, size_t rows, const double* loc, const double* whitener,
                         DistanceSink sink, double* scratch);
  void (*diagonal_distances)(const double* x, size_t width, size_t rows, const double* loc, const double* inverse_scale,
                             DistanceSink sink);
  // out = triangle * (x - loc). Scratch as for full_distances.
  void (*transform)(const double* x, size_t width, size_t rows, const double* loc, const double* triangle, double* out,
                    double* scratch);

  // With t = x - loc, adds [sum w, sum w t, packed sum w t t'] to sums. Scratch: (width + 1) * kBlockRows.
  // Rows whose `responsibility` is under 1e-20 of the block's largest may be left out.
  void (*full_moments)(const double* x, size_t width, size_t rows, const double* loc, const double* w,
                       const double* responsibility, double* sums, double* scratch);
  // The same with the diagonal alone, for several components, each with its column of w.
  void (*diagonal_moments)(const double* x, size_t width, size_t rows, const ComponentRun& run, const double* w,
                           double* sums);
  // Adds the inner product of w's column k and x's column j to sums[k * stride + j].
  void (*cross_products)(const double* w, size_t count, const double* x, size_t width, size_t rows, double* sums,
                         size_t stride);

  // Turns joint log-densities into responsibilities times row weights (null: all one), and adds their sums to totals.
  // Those under exp(cutoff) of their row's largest become zero. row_log_density may be null.
  BlockLikelihood (*normalise)(double* joint, size_t components, size_t rows, const double* weights, double cutoff,
                               double* totals, double* row_log_density);
  // Adds, for each component, the weighted sum of -log(1 - responsibility).
  void (*removal_costs)(const double* joint, size_t components, size_t rows, const double* weights, double* costs);
  // The index of each row's largest entry, as a double, or -1 where every density is zero.
  void (*largest)(const double* joint, size_t components, size_t rows, double* index);

  // The diagonal kernels, for blocks with NaN cells, which add nothing.
  decltype(diagonal_distances) observed_distances;
  decltype(diagonal_moments) observed_moments;
  // Writes the number of observed cells in each row and, unless it is null, a block with ones at the NaN cells.
  void (*mark_gaps)(const double* x, size_t width, size_t rows, double* observed, double* missing);
  // Lists a block's NaN cells in `lists`, which has room for (width + 2) * kBlockRows + 1 entries, and writes the
  // number of observed cells in each row.
  Gaps (*find_gaps)(const double* x, size_t width, size_t rows, std::uint32_t* lists, double* observed);
  // These two take a group of components, and arrays with kGapGroup values an entry. Scratch: (width + 3) * width
  // entries.
  //
  // Writes each gap's conditional mean to `fills`, and to `log_gains` what each listed row's log-density gains over
  // that of the filled row. Unless it is null, `kept` gets each row's packed conditional covariance.
  void (*condition_on_observed)(const double* x, size_t width, const Gaps& gaps, const GapTables& tables, double* fills,
                                double* log_gains, double* kept, double* scratch);
  // Adds those covariances, times the listed rows' weights, to the packed `sums`. If none were kept, it finds them
  // again, and writes `fills` too.
  void (*add_gap_covariances)(const double* x, size_t width, const Gaps& gaps, const GapTables& tables,
                              const double* weights, const double* kept, double* fills, double* sums, double* scratch);

  // Adds the log-kernel of t with eta = 1 / df, for rows of `dimensions` observed cells. Keeps log1p(eta * distance).
  // True if that overflows for a row, which then gets the offset alone.
  bool (*student_log_kernel)(const double* distance, const double* dimensions, size_t rows, double eta, double offset,
                             double* log_term, double* joint);
  // Writes responsibility * expected precision to w. Adds the sums of TailDerivative to `derivatives`, if given.
  void (*student_weights)(const double* distance, const double* log_term, const double* dimensions,
                          const double* responsibility, size_t rows, double eta, double* w, double* derivatives);

  double (*dot)(const double* a, const double* b, size_t n);
  // y += factor * x
  void (*add_multiple)(double factor, const double* x, size_t n, double* y);
  // The rest of these take packed lower triangles. This one computes some rows of some columns of a factor, given the
  // earlier columns. The rows start at the first column, or past the last; the columns at a multiple of 4. False if a
  // pivot is rounding noise.
  bool (*cholesky_part)(const CholeskyTask& task, Range columns, Range rows);
  void (*invert_columns)(const double* factor, size_t width, Range columns, double* inverse);
  // Rows of L L'.
  void (*triangle_square)(const double* factor, Range rows, double* product);
  // Rows of W S W' - count I, for whitener W and a scatter S that is given in full.
  void (*whitened_excess)(const double* whitener, const double* scatter, size_t width, double count, Range rows,
                          double* excess);
  // Rows of the lower triangle of A' B.
  void (*transposed_product)(const double* a, const double* b, size_t width, Range rows, double* product);

  // Elementwise kernels take any count and alignment, and may work in place.
  void (*exp)(const double* x, size_t n, double* out);
  void (*log)(const double* x, size_t n, double* out);
  // log_peak + the log-kernel of t (eta > 0) or of the Gaussian (eta = 0), at (x - loc) / scale.
  void (*student_log_density)(const double* x, size_t n, double loc, double scale, double eta, double log_peak,
                              double* out);
  void (*student_log_densities)(const double* x, size_t n, Each dfs, Each locs, Each scales, double* out);
  // The mass beyond x, or its log: above for sign = 1, and below for -1.
  void (*student_tail)(const StudentShape& law, double sign, bool as_log, const double* x, size_t n, double* out);
  void (*student_quantile)(const StudentShape& law, double sign, const double* p, size_t n, double* out);
  // At offsets from the mean in radians, within [-pi, pi] or a little more. Unless null, `shift` and `excess` get the
  // mean of the unwrapped offset and its mean square less the variance.
  void (*wrapped_normal)(const double* offset, size_t n, double scale, double* log_density, double* shift,
                         double* excess);
  // At directions given by cosine and sine. Unless null, the last two get the mean and variance of the radius.
  void (*projected_normal)(const PlaneGaussian& law, const double* cos, const double* sin, size_t n,
                           double* log_density, double* radius, double* radius_variance);
  void (*atan2)(const double* y, const double* x, size_t n, double* out);
  // (x - origin) * factor, with the difference reduced to half a period either way, and rounded only then.
  void (*turn_offsets)(const double* x, size_t n, Each origins, double period, double factor, double* out);
  void (*von_mises_log_density)(const double* x, size_t n, Each locs, double period, Each kappas, Each log_peaks,
                                double* out);
  // Maps angles into [low, low + period).
  void (*wrap)(const double* x, size_t n, double low, double period, double* out);

  // I(order) / I(order - 1) for order >= 1, and, unless null, one minus it to full relative accuracy.
  void (*bessel_ratio)(const double* x, size_t n, Each orders, double* ratio, double* complement);
  // Its inverse. A null complement stands for 1 - ratio.
  void (*bessel_ratio_inverse)(const double* ratio, const double* complement, size_t n, Each orders, double* x);
  // log I(order, x) or, if `scaled`, the log of I(order, x) exp(-x) / x^order. The factorials are those of the orders.
  void (*log_bessel_i)(const double* x, size_t n, Each orders, Each log_factorials, bool scaled, double* out);

  // Draw i depends on the key and on i alone.
  void (*uniform_draws)(std::uint64_t key, size_t n, double* out);
  void (*student_draws)(std::uint64_t key, size_t n, double loc, double scale, double eta, double* out);
  void (*log_gamma_draws)(std::uint64_t key, size_t n, double shape, double* out);
  // In radians, about zero.
  void (*von_mises_draws)(std::uint64_t key, size_t n, double kappa, double* out);
};

// The kernels of the instruction set in use.
const Kernels& kernels();

}  // namespace bellmix
