// FactorFamily's M-step, gradient and prior.
//
// A component's shrinkage is a number of rows, their noise variances, and a floor for each deviation.

#include <algorithm>
#include <cmath>

#include "families/elliptical/factor/factor.hpp"
#include "linalg/low_rank.hpp"
#include "linalg/rotations.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

// A component fits q + 1 rows exactly. With so many times those rows in the prior of its noise, it gains no more from
// that than from any other rows.
constexpr double kPriorRowsPerFactor = 3;

}  // namespace

FactorFamily::NoisePrior FactorFamily::noise_prior(size_t k) const {
  if (!pooled_noise_.empty()) return {kPriorRowsPerFactor * real(rank_ + 1), pooled_noise_.data()};
  const std::vector<std::vector<double>>& shrinkage = group().shrinkage;
  return k < shrinkage.size() && !shrinkage[k].empty() ? NoisePrior{shrinkage[k][0], &shrinkage[k][1]} : NoisePrior{};
}

// Parameter-expanded EM (Liu, Rubin and Wu, 1998), which also estimates the factors' covariance. For the mean scatter
// S, and I + A S A' = U U', it gives L' = inverse(U) A S.
void FactorFamily::maximise(FamilySums statistics, Step step, double* next) const {
  const size_t d = width();
  const bool expand = is_student() && step == Step::bold && group().kept_tails.empty() &&
                      std::ranges::none_of(group().profiles, &ColumnProfile::constant);
  parallel_for(components(), cycles_of_step(), [&](size_t k) {
    const double* first = statistics.sums + k * record_size() + 1;
    const double* projection = derived_[k].projection.data();
    const double inverse = inverse_weight(statistics, k);
    double* own = next + offset(k);
    kernels().add_multiple(inverse, first, d, own);
    const double rows = statistics.totals[k];
    const double divisor = expand ? summed_precisions(statistics, k) : rows;
    if (is_held(k, kScale) || !(divisor > kEmptyTotal)) return;
    const double added = group().settings.objective == Objective::score ? 0 : group().settings.reg_covar;
    const Scratch memory(rank_ * d + 3 * triangle(rank_));
    double* cross = memory.data();
    double* capacity = cross + rank_ * d;
    double* unroot = capacity + triangle(rank_);
    for (size_t r = 0; r < rank_; ++r) {
      const double shift = kernels().dot(projection + r * d, first, d) * inverse;
      const double* summed = cross_moments(statistics.sums, k) + r * d;
      for (size_t j = 0; j < d; ++j)
        cross[r * d + j] =
            (summed[j] - shift * first[j]) / divisor + added * square(inverse_units_[j]) * projection[r * d + j];
      multiply_rows(cross + r * d, 1, projection, r + 1, d, capacity + triangle(r), 0);
      capacity[triangle(r) + r] += 1;
    }
    factorise_capacity(capacity, rank_, unroot + triangle(rank_), unroot);
    triangle_times_rows(unroot, rank_, cross, d, own + 2 * d);
    const NoisePrior prior = noise_prior(k);
    for (size_t j = 0; j < d; ++j) {
      const double variance = (first[d + j] - inverse * square(first[j])) / divisor + added * square(inverse_units_[j]);
      double left = std::max(variance - common_variance(own + 2 * d, j), 0.0);
      if (prior.rows > 0) left = (rows * left + prior.rows * prior.variances[j]) / (rows + prior.rows);
      own[d + j] = std::max(std::sqrt(left), noise_floor(k, j, own + 2 * d));
    }
  });
  if (is_student()) maximise_df(statistics, step, expand, next);
}

// For the precision P, the summed scatter S and n rows, the slope in the matrix is (P S P - n P) / 2.
void FactorFamily::gradient(FamilySums statistics, double* out) const {
  const size_t d = width();
  parallel_for(components(), cycles_of_step(), [&](size_t k) {
    const Derived& at = derived_[k];
    const double* projection = at.projection.data();
    const double* first = statistics.sums + k * record_size() + 1;
    const double* cross = cross_moments(statistics.sums, k);
    const double rows = statistics.totals[k];
    double* own = out + offset(k);
    const Scratch memory(rank_ * (d + rank_));
    double* excess = memory.data();  // A S P - n A
    double* inner = excess + rank_ * d;
    multiply_rows(first, 1, projection, rank_, d, inner, 0);
    combine_rows(inner, 1, rank_, projection, d, own);
    multiply_rows(cross, rank_, projection, rank_, d, inner, rank_);
    combine_rows(inner, rank_, rank_, projection, d, excess);
    const NoisePrior prior = noise_prior(k);
    for (size_t j = 0; j < d; ++j) {
      const double precision = square(at.inverse[j]);
      double by_variance = precision * (first[d + j] * precision - rows);
      for (size_t i = j; i < rank_ * d; i += d) {
        excess[i] = cross[i] * precision - excess[i] - rows * projection[i];
        by_variance -= projection[i] * (excess[i] + cross[i] * precision);
      }
      if (prior.rows > 0) by_variance += prior.rows * precision * (prior.variances[j] * precision - 1);
      own[j] = first[j] * precision - own[j];
      own[d + j] = by_variance * noise(k)[j];
    }
    transposed_triangle_times_rows(at.unroot.data(), rank_, excess, d, own + 2 * d);
    if (is_student()) own[stride() - 1] = eta_slope(statistics, k);
  });
}

double FactorFamily::apply_prior(FamilySums raw, EditedSums out) {
  double penalty = 0;
  for (size_t k = 0; k < components(); ++k) {
    const NoisePrior prior = noise_prior(k);
    if (prior.rows == 0) continue;
    LogProduct ratios;
    double pull = 0;
    for (size_t j = 0; j < width(); ++j) {
      const double ratio = prior.variances[j] * square(derived_[k].inverse[j]);
      ratios.multiply(ratio);
      pull += prior.rows * (ratio - 1);
    }
    penalty += (pull - prior.rows * ratios.log()) / 2 + add_tail_prior(k, raw.totals[k], out);
    if (!is_student()) continue;
    tail_sums(out.sums, k)[kByTau] += pull / 2;
    out.extras[k] = -eta(k) * pull;
  }
  return penalty;
}

std::vector<double> FactorFamily::deviations(FamilySums raw, size_t k) const {
  const double* first = raw.sums + k * record_size() + 1;
  std::vector<double> each(width());
  for (size_t j = 0; j < width(); ++j) {
    const double scatter = first[width() + j] - inverse_weight(raw, k) * square(first[j]);
    each[j] = std::sqrt(std::max(scatter, 0.0) / (raw.totals[k] + kEmptyTotal)) / inverse_units_[j];
  }
  return each;
}

std::vector<std::vector<double>> FactorFamily::shrinkage(FamilySums /*raw*/,
                                                         std::span<const Treatment> treatments) const {
  std::vector<std::vector<double>> all(components());
  for (size_t k = 0; k < components(); ++k) {
    if (!treatments[k].is_shrunk) continue;
    all[k].assign(1 + 2 * width(), 0.0);
    all[k][0] = noise_prior(k).rows;
    for (size_t j = 0; j < width(); ++j) {
      const size_t column = group().columns[j];
      const double least = std::max(square(group().floor(j) * inverse_units_[j]), 1e-200);
      all[k][1 + j] = treatments[k].has_mass(column) ? least : pooled_noise_[j];
      if (treatments[k].blurs(column)) all[k][1 + width() + j] = group().profiles[j].ties.blur;
    }
  }
  return all;
}

}  // namespace bellmix
