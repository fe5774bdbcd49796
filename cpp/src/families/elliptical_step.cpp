// Elliptical's M-step and gradient.

#include <algorithm>
#include <cmath>

#include "families/elliptical.hpp"
#include "families/triangles.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {

namespace {

// The expected information in one row, roughly.
double information_of_eta(double eta, double d) { return d * (d + 2) / (2 * square(1 + (d + 2) * eta)); }

}  // namespace

// The log-likelihood near the current eta, to second order.
struct Elliptical::EtaQuadratic {
  double total = 0;
  double slope = 0;
  double information = 0;
};

const double* Elliptical::tail_sums(FamilySums statistics, size_t k) const {
  return statistics.sums + (k + 1) * sums_size() - kTailDerivatives;
}

// Moves the location to the weighted mean unless it is held, and adds the scatter about it to `scatter`.
void Elliptical::centre(FamilySums statistics, size_t k, double* next_loc, double* scatter) const {
  const double* sums = statistics.sums + k * sums_size();
  const double* first = sums + 1;
  const double* second = first + width();
  const double inverse = is_held(k, kLoc) || !(sums[0] > kEmptyTotal) ? 0 : 1 / sums[0];
  for (size_t i = 0; i < width(); ++i) {
    const double shift = first[i] * inverse;
    next_loc[i] += shift;
    if (diagonal_) {
      scatter[i] += second[i] - shift * first[i];
    } else {
      for (size_t j = 0; j <= i; ++j) scatter[triangle(i) + j] += second[triangle(i) + j] - shift * first[j];
    }
  }
}

void Elliptical::factorise(double* scatter, double divisor, double* factor) const {
  const size_t d = width();
  const double inverse = 1 / divisor;
  for (size_t i = 0; i < factor_size_; ++i) scatter[i] *= inverse;
  if (group().reg_covar > 0) {
    for (size_t j = 0; j < d; ++j)
      scatter[diagonal_index(j)] += group().reg_covar * inverse_units_[j] * inverse_units_[j];
  }
  if (!diagonal_) return floored_cholesky(scatter, d, floors_.data(), kRelativeFloor, factor);
  double mean = 0;
  for (size_t j = 0; spherical_ && j < d; ++j) mean += scatter[j] / real(d);
  for (size_t j = 0; j < d; ++j) factor[j] = std::sqrt(std::max(spherical_ ? mean : scatter[j], square(floors_[j])));
}

// Expanding a shared scale rescales it by the df-weighted mean of the expected precisions.
void Elliptical::maximise_tied(FamilySums statistics, bool expand, double* next) const {
  const Scratch scatter(factor_size_);
  std::fill_n(scatter.data(), factor_size_, 0.0);
  double total = 0;
  double precision_by_df = 0;
  double total_by_df = 0;
  for (size_t k = 0; k < components(); ++k) {
    centre(statistics, k, next + k * stride(), scatter.data());
    total += statistics.totals[k];
    precision_by_df += statistics.sums[k * sums_size()] / std::max(eta(k), 1e-12);
    total_by_df += statistics.totals[k] / std::max(eta(k), 1e-12);
  }
  if (is_held(0, kScale) || !(total > kEmptyTotal)) return;
  factorise(scatter.data(), expand ? total * precision_by_df / total_by_df : total, next + width());
  for (size_t k = 1; k < components(); ++k) std::copy_n(next + width(), factor_size_, next + k * stride() + width());
}

// With the scale free, its best response is folded in, since df and scale trade off strongly.
Elliptical::EtaQuadratic Elliptical::eta_quadratic(FamilySums statistics, size_t k, bool with_scale) const {
  const double* sums = tail_sums(statistics, k);
  const double total = statistics.totals[k];
  EtaQuadratic quadratic{total, sums[kByEta] + total * tail_constants_[k].slope,
                         sums[kEtaInformation] - total * tail_constants_[k].curvature};
  if (with_scale && !is_held(k, kScale) && sums[kTauInformation] > 0) {
    const double response = sums[kByEtaAndTau] / sums[kTauInformation];
    quadratic.slope += response * sums[kByTau];
    quadratic.information -= response * sums[kByEtaAndTau];
  }
  return quadratic;
}

void Elliptical::maximise_df(FamilySums statistics, Step step, bool with_scale, double* next) const {
  const double d = real(width());
  const auto updated = [&](double eta, const EtaQuadratic& at) {
    if (!(at.total > kEmptyTotal)) return eta;
    if (step == Step::plain) return std::min(em_update_of_eta(eta, at.slope / at.total), kLargestEta);
    // Newton's step, kept near the current value. Away from the maximum, a share of the expected information stands in.
    const double expected = at.total * information_of_eta(eta, d);
    const double target = eta + at.slope / std::max(at.information, 0.2 * expected);
    if (std::isnan(target)) return eta;
    return std::clamp(target, eta > 0.05 ? eta / 4 : 0, std::min(2 * eta + 0.1, kLargestEta));
  };
  EtaQuadratic pooled;
  for (size_t k = 0; group().tied_df && k < components(); ++k) {
    if (is_held(k, kDf)) continue;
    const EtaQuadratic own = eta_quadratic(statistics, k, with_scale);
    pooled = {pooled.total + own.total, pooled.slope + own.slope, pooled.information + own.information};
  }
  for (size_t k = 0; k < components(); ++k) {
    if (is_held(k, kDf)) continue;
    double* coordinates = next + k * stride();
    coordinates[stride() - 1] = updated(eta(k), group().tied_df ? pooled : eta_quadratic(statistics, k, with_scale));
    const double* sums = tail_sums(statistics, k);
    if (!with_scale || is_held(k, kScale) || !(sums[kTauInformation] > 0)) continue;
    const double tau = (coordinates[stride() - 1] - eta(k)) * sums[kByEtaAndTau] / sums[kTauInformation];
    const double stretch = std::exp(std::clamp(tau, -1.0, 1.0) / 2);
    for (size_t i = 0; i < factor_size_; ++i) coordinates[width() + i] *= stretch;
  }
}

void Elliptical::add_expected_sums(const double* totals, double* sums) const {
  const size_t d = width();
  for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
    sums[0] += totals[k];
    const std::vector<double> matrix = diagonal_ ? std::vector<double>() : outer_square(factor(k), d);
    for (size_t i = 0; i < d; ++i) {
      sums[1 + d + diagonal_index(i)] -=
          totals[k] * group().reg_covar * square(inverse_units_[i]);  // the M-step adds it again
      if (diagonal_) sums[1 + d + i] += totals[k] * square(factor(k)[i]);
      if (!diagonal_) kernels().add_multiple(totals[k], &matrix[i * d], i + 1, sums + 1 + d + triangle(i));
    }
    if (!student_) continue;
    double* derivatives = sums + sums_size() - kTailDerivatives;
    derivatives[kByEta] -= totals[k] * tail_constants_[k].slope;
    derivatives[kEtaInformation] += totals[k] * (tail_constants_[k].curvature + information_of_eta(eta(k), real(d)));
    derivatives[kTauInformation] += totals[k] * real(d) / (2 + 2 * (real(d) + 2) * eta(k));
  }
}

void Elliptical::maximise(FamilySums statistics, Step step, double* next) const {
  // Parameter expansion needs the whole scale to be free, which a floored column is not.
  const bool expand = student_ && step == Step::bold && !has_redundant_column_;
  if (tied_) {
    maximise_tied(statistics, expand, next);
  } else {
    parallel_for(components(), factorisation_cycles(), [&](size_t k) {
      const Scratch scatter(factor_size_);
      std::fill_n(scatter.data(), factor_size_, 0.0);
      centre(statistics, k, next + k * stride(), scatter.data());
      const double divisor = expand ? statistics.sums[k * sums_size()] : statistics.totals[k];
      if (!is_held(k, kScale) && divisor > kEmptyTotal)
        factorise(scatter.data(), divisor, next + k * stride() + width());
    });
  }
  if (student_) maximise_df(statistics, step, expand && !tied_, next);
}

void Elliptical::gradient(FamilySums statistics, double* out) const {
  const size_t d = width();
  parallel_for(components(), 4 * factorisation_cycles(), [&](size_t k) {
    const double* first = statistics.sums + k * sums_size() + 1;
    const double* second = first + d;
    const double* inverse = whitener(k);
    const double total = statistics.totals[k];
    double* by = out + k * stride();
    if (student_) by[stride() - 1] = eta_quadratic(statistics, k, false).slope;
    if (diagonal_) {
      for (size_t j = 0; j < d; ++j) {
        by[j] = first[j] * square(inverse[j]);
        by[d + j] = (second[j] * square(inverse[j]) - total) * inverse[j];
      }
      return;
    }
    std::fill_n(by, d, 0.0);
    for (size_t i = 0; i < d; ++i) {
      const double* row = inverse + triangle(i);
      double whitened = 0;
      for (size_t j = 0; j <= i; ++j) whitened += row[j] * first[j];
      for (size_t j = 0; j <= i; ++j) by[j] += row[j] * whitened;
    }
    if (tied_) return void(std::fill_n(by + d, factor_size_, 0.0));
    factor_gradient(inverse, second, total, d, by + d);
  });
  if (!tied_ || diagonal_) return;
  // The copies of a tied factor move together, so the first can carry the whole gradient.
  const Scratch scratch(factor_size_);
  std::fill_n(scratch.data(), factor_size_, 0.0);
  double total = 0;
  for (size_t k = 0; k < components(); ++k) {
    kernels().add_multiple(1, statistics.sums + k * sums_size() + 1 + d, factor_size_, scratch.data());
    total += statistics.totals[k];
  }
  factor_gradient(whitener(0), scratch.data(), total, d, out + d);
}

}  // namespace bellmix
