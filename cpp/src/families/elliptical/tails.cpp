// Elliptical's degrees of freedom, as eta = 1 / df.

#include <algorithm>
#include <cmath>

#include "families/elliptical/elliptical.hpp"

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

double Elliptical::bounded_eta(double eta) const {
  return std::clamp(eta, 1 / group().settings.df_bounds.high, 1 / group().settings.df_bounds.low);
}

void Elliptical::prepare_tails() {
  double free_eta = kNaN;
  for (size_t k = 0; k < components(); ++k) {
    if (!is_held(k, kDf)) {
      if (!group().settings.tied_df || std::isnan(free_eta)) free_eta = bounded_eta(eta(k) < 1e-12 ? 0 : eta(k));
      at(k)[stride() - 1] = free_eta;
    }
    tail_constants_[k] = k > 0 && eta(k) == eta(k - 1) ? tail_constants_[k - 1] : student_constant(eta(k), width());
  }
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
    // A distance that overflows leaves no slope.
    if (!(at.total > kEmptyTotal) || !std::isfinite(at.slope)) return eta;
    if (step == Step::plain) return bounded_eta(em_update_of_eta(eta, at.slope / at.total));
    // Newton's step, kept near the current value. Away from the maximum, a share of the expected information stands in.
    const double expected = at.total * information_of_eta(eta, d);
    const double target = eta + at.slope / std::max(at.information, 0.2 * expected);
    if (std::isnan(target)) return eta;
    return bounded_eta(std::clamp(target, eta > 0.05 ? eta / 4 : 0, 2 * eta + 0.1));
  };
  EtaQuadratic pooled;
  for (size_t k = 0; group().settings.tied_df && k < components(); ++k) {
    if (is_held(k, kDf)) continue;
    const EtaQuadratic own = eta_quadratic(statistics, k, with_scale);
    pooled = {pooled.total + own.total, pooled.slope + own.slope, pooled.information + own.information};
  }
  for (size_t k = 0; k < components(); ++k) {
    if (keeps_df(k)) continue;
    double* coordinates = next + offset(k);
    coordinates[stride() - 1] =
        updated(eta(k), group().settings.tied_df ? pooled : eta_quadratic(statistics, k, with_scale));
    const double* sums = tail_sums(statistics, k);
    if (!with_scale || is_held(k, kScale) || !(sums[kTauInformation] > 0)) continue;
    const double tau = (coordinates[stride() - 1] - eta(k)) * sums[kByEtaAndTau] / sums[kTauInformation];
    const double stretch = std::exp(std::clamp(tau, -1.0, 1.0) / 2);
    for (size_t i = width(); i < stride() - 1; ++i) coordinates[i] *= stretch;
  }
}

double Elliptical::eta_slope(FamilySums statistics, size_t k) const {
  return eta_quadratic(statistics, k, false).slope;
}

void Elliptical::add_expected_tail_sums(size_t k, double total, double* derivatives) const {
  const double d = real(width());
  derivatives[kByEta] -= total * tail_constants_[k].slope;
  derivatives[kEtaInformation] += total * (tail_constants_[k].curvature + information_of_eta(eta(k), d));
  derivatives[kTauInformation] += total * d / (2 + 2 * (d + 2) * eta(k));
}

}  // namespace bellmix
