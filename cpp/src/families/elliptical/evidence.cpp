#include "families/elliptical/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "linalg/triangles.hpp"
#include "special/gamma.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Rung r >= 0 is a prior of 2^r rows. Below that it keeps one row, and a component may shrink its matrix by 4 at each
// rung, so that one cluster can be far narrower than the others. It pays so many nats a rung, against spikes by chance.
constexpr double kCostOfLowRung = 1;
constexpr int kHighestRung = 16;
constexpr int kLowestRung = -60;
constexpr double kLeastVariance = 1e-200;

double rows_at(int rung) { return std::ldexp(1.0, std::max(rung, 0)); }
double scatter_at(int rung) { return std::ldexp(1.0, rung >= 0 ? rung : 2 * rung); }

// A scatter of low rank looks like a thin cluster, so the prior must supply the rows that it lacks.
int lowest_rung(const MatrixShape& shape, double rows) {
  const double columns = shape.diagonal ? 1 : real(shape.width);
  if (rows >= 2 * (columns + 1)) return kLowestRung;
  return rows + 1 < columns ? std::min(std::ilogb(columns - rows) + 1, kHighestRung) : 0;
}

// Of a factor, or of a diagonal matrix.
double log_of_diagonal(const MatrixShape& shape, const double* matrix) {
  LogProduct product;
  for (size_t j = 0; j < shape.width; ++j) product.multiply(matrix[shape.diagonal_index(j)]);
  return product.log();
}

class Factorised {
 public:
  // Of scatter + multiple * prior.
  Factorised(const MatrixShape& shape, const double* scatter, double multiple, const double* prior)
      : shape_(shape), memory_(2 * shape.size() + shape.width) {
    double* sum = memory_.data() + shape.size();
    double* floors = sum + shape.size();
    for (size_t i = 0; i < shape.size(); ++i) sum[i] = scatter[i] + multiple * prior[i];
    if (shape.diagonal) return;
    std::fill_n(floors, shape.width, 1e-150);
    floored_cholesky(sum, shape.width, floors, 1e-14, memory_.data());
  }

  double log_determinant() const {
    return shape_.diagonal ? log_of_diagonal(shape_, &memory_[shape_.size()])
                           : 2 * log_of_diagonal(shape_, memory_.data());
  }

  // The trace of the inverse times a diagonal matrix.
  double trace_against(const double* other) const {
    double* matrix = &memory_[shape_.size()];
    if (!shape_.diagonal) invert_triangle(memory_.data(), shape_.width, matrix);
    double trace = 0;
    for (size_t i = 0; i < shape_.width; ++i) {
      if (shape_.diagonal) trace += other[i] / matrix[i];
      for (size_t j = 0; j <= i && !shape_.diagonal; ++j)
        trace += square(matrix[triangle(i) + j]) * other[triangle(j) + j];
    }
    return trace;
  }

 private:
  MatrixShape shape_;
  Scratch memory_;
};

// The sum over the blocks of a matrix of the log of the multivariate gamma function at df / 2, less its constant.
double log_gamma_of(const MatrixShape& shape, double df) {
  return shape.diagonal ? real(shape.width) * log_multivariate_gamma(df, 1) : log_multivariate_gamma(df, shape.width);
}

// Scatters with an inverse Wishart prior about one matrix.
class Level {
 public:
  Level(const MatrixShape& shape, std::span<const double> rows, const double* scatters, const double* centre,
        double log_determinant)
      : shape_(shape), rows_(rows), scatters_(scatters), centre_(centre), log_determinant_(log_determinant) {}

  struct Value {
    double log_evidence;
    std::vector<double> multiples;  // of the centre, in each prior's scatter
  };

  Value at(int rung) {
    Value value{0, std::vector<double>(rows_.size(), scatter_at(rung))};
    const Scratch terms(rows_.size());
    fill_terms(rung, terms.data());
    if (rung < 0 && unshrunk_.empty()) {
      unshrunk_.resize(rows_.size());
      fill_terms(0, unshrunk_.data());
    }
    for (size_t k = 0; k < rows_.size(); ++k) {
      // Any d + 1 rows lie flat or close by chance, and one has no scatter at all.
      const bool has_rows = rows_[k] > (shape_.diagonal ? 1 : real(shape_.width)) + 1.5;
      const bool declines = rung < 0 && (unshrunk_[k] >= terms[k] || !has_rows);
      if (declines) value.multiples[k] = 1;
      value.log_evidence += declines ? unshrunk_[k] : terms[k];
    }
    return value;
  }

  // Climbs to a peak. After a run's first search, each looks in one direction.
  Value climb(int& rung, int lowest, int searches) {
    rung = std::max(rung, lowest);
    Value best = at(rung);
    const int start = rung;
    for (const int way : {1, -1}) {
      if (rung != start || (searches > 0 && (searches % 2 == 0) == (way > 0))) continue;
      for (; rung + way >= lowest && rung + way <= kHighestRung; rung += way) {
        Value next = at(rung + way);
        // Low rungs that all components decline are level.
        if (!(next.log_evidence > best.log_evidence || (way > 0 && next.log_evidence == best.log_evidence))) break;
        best = std::move(next);
      }
    }
    return best;
  }

 private:
  void fill_terms(int rung, double* terms) const {
    const double each = shape_.columns_each;
    const double df = (rows_at(rung) + extra_rows(shape_)) * each;
    const double multiple = scatter_at(rung) * each;
    const double width = real(shape_.width);
    const double prior = df / 2 * (log_determinant_ + width * std::log(multiple)) - log_gamma_of(shape_, df) +
                         kCostOfLowRung * std::min(rung, 0);
    const double cycles = real(rows_.size() * shape_.size()) * (shape_.diagonal ? 4 : 4 + width / 8);
    parallel_for(rows_.size(), cycles, [&](size_t k) {
      const double count = rows_[k] * each;
      const Factorised posterior(shape_, scatters_ + k * shape_.size(), multiple, centre_);
      terms[k] = prior + log_gamma_of(shape_, df + count) - (df + count) / 2 * posterior.log_determinant() -
                 count * width / 2 * std::log(kPi);
    });
  }

  MatrixShape shape_;
  std::span<const double> rows_;
  const double* scatters_;
  const double* centre_;
  double log_determinant_;
  std::vector<double> unshrunk_;  // the terms at rung 0, once a lower one needs them
};

}  // namespace

double extra_rows(const MatrixShape& shape) {
  return (shape.diagonal ? 2 : real(shape.width) + 1) / shape.columns_each;
}

double log_uncertainty(const MatrixShape& shape, double rows) {
  const double df = rows * shape.columns_each;
  if (shape.diagonal) return real(shape.width) * shape.columns_each * multivariate_digamma_excess(df, 1) / 2;
  return multivariate_digamma_excess(df, shape.width) / 2;
}

Posterior posterior_of(const MatrixShape& shape, std::span<const double> rows, const double* scatters, bool is_tied,
                       Rungs& rungs) {
  const size_t size = shape.size();
  const Scratch memory(2 * size);
  double* within = memory.data();
  double* variances = within + size;
  std::fill_n(within, 2 * size, 0.0);
  for (size_t k = 0; k < rows.size(); ++k) kernels().add_multiple(1, scatters + k * size, size, within);
  const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
  const double count = total * shape.columns_each;
  for (size_t j = 0; j < shape.width; ++j)
    variances[shape.diagonal_index(j)] = std::max(within[shape.diagonal_index(j)] / count, kLeastVariance);
  const double log_variances = log_of_diagonal(shape, variances);
  const double width = real(shape.width);
  const int searches = rungs.searches++;

  // The pooled matrix has a prior about its own diagonal.
  Posterior found{-count / 2 * (width * (kLogTwoPi + 1) + log_variances), 0, std::vector<double>(size, 0.0), {1}};
  double strength = 0;
  if (!shape.diagonal) {
    Level level(shape, {&total, 1}, within, variances, log_variances);
    found.log_evidence = level.climb(rungs.pooled, std::max(lowest_rung(shape, total), 0), searches).log_evidence;
    strength = rows_at(rungs.pooled);
  }
  kernels().add_multiple(strength, variances, size, found.scatter.data());
  found.rows = strength;
  if (is_tied) return found;

  // Each component's has one about the pooled matrix, and gains what that explains beyond the pooled matrix itself.
  double log_pooled = log_variances;
  if (shape.diagonal) {
    std::copy_n(variances, size, found.scatter.begin());
    found.log_evidence = 0;
  } else {
    const Factorised pooled(shape, within, strength, variances);
    log_pooled = pooled.log_determinant() - width * std::log(total + strength);
    const double trace = (total + strength) * (width - strength * pooled.trace_against(variances));
    found.log_evidence += (total * (width * kLogTwoPi + log_pooled) + trace) / 2;
    for (size_t i = 0; i < size; ++i) found.scatter[i] = (found.scatter[i] + within[i]) / (total + strength);
  }
  const int lowest = lowest_rung(shape, total / real(rows.size()));
  Level::Value own = Level(shape, rows, scatters, found.scatter.data(), log_pooled).climb(rungs.own, lowest, searches);
  found.log_evidence += own.log_evidence;
  found.rows = rows_at(rungs.own);
  found.multiples = std::move(own.multiples);
  return found;
}

}  // namespace bellmix
