#include "families/elliptical/tails.hpp"

#include <algorithm>
#include <cmath>

#include "support/arguments.hpp"

namespace bellmix {
namespace {

constexpr double kStartingEta = 0.15;
// The log prior of df is minus this over df. It allows light tails, and gives df 0.3 the weight of about 13 nats.
constexpr double kCostOfEta = 4;

// The expected information in one row, roughly.
double information_of_eta(double eta, double d) { return d * (d + 2) / (2 * square(1 + (d + 2) * eta)); }

}  // namespace

// The log-likelihood near the current eta, to second order.
struct TailedFamily::EtaQuadratic {
  double total = 0;
  double slope = 0;
  double information = 0;
};

TailedFamily::TailedFamily(const GroupPointer& group, size_t components, size_t own_size, size_t shared_size)
    : Family(group, components, group->columns.size() + own_size + (has_tails(*group) ? 1 : 0), shared_size),
      student_(has_tails(*group)),
      tail_constants_(student_ ? components : 0) {
  if (student_) at(0)[stride() - 1] = kStartingEta;
}

double TailedFamily::inverse_weight(FamilySums statistics, size_t k) const {
  const double weight = statistics.sums[k * record_size()];
  return is_held(k, kLoc) || !(weight > kEmptyTotal) ? 0 : 1 / weight;
}

double TailedFamily::summed_precisions(FamilySums statistics, size_t k) const {
  const double own = statistics.sums[k * record_size()];
  return statistics.extras != nullptr ? std::max(own + statistics.extras[k], statistics.totals[k] / 4) : own;
}

Parameters TailedFamily::parameters_around(size_t k, const double* inverse_units, Parameters matrix) const {
  std::vector<double> location(width());
  for (size_t j = 0; j < width(); ++j) location[j] = loc(k)[j] / inverse_units[j];
  const DfBounds& bounds = group().settings.df_bounds;
  matrix.insert(matrix.begin(),
                group().settings.multivariate ? Parameter("loc", std::move(location)) : Parameter("loc", location[0]));
  if (student_)
    matrix.emplace_back("df", is_held(k, kDf) ? 1 / eta(k) : std::clamp(1 / eta(k), bounds.low, bounds.high));
  return matrix;
}

bool TailedFamily::assign_location_or_tail(size_t k, const Parameter& parameter, const double* inverse_units) {
  const Role role = kind().role_of(parameter.name);
  if (role == Role::tail) at(k)[stride() - 1] = 1 / positive_number(parameter);
  if (role != Role::location) return role == Role::tail;
  if (finite_vector(parameter).size() != width())
    fail("loc must have ", width(), " entries, but has ", parameter.values.size());
  for (size_t j = 0; j < width(); ++j) at(k)[j] = parameter.values[j] * inverse_units[j];
  return true;
}

void TailedFamily::pool_tails(FunctionRef<double(size_t)> share) {
  double mean = 0;
  bool differ = false;
  for (size_t k = 0; student_ && group().settings.tied_df && k < components(); ++k) {
    mean += share(k) * eta(k);
    differ = differ || eta(k) != eta(0);
  }
  for (size_t k = 0; differ && k < components(); ++k) at(k)[stride() - 1] = mean;
}

size_t TailedFamily::free_locations_and_tails() const {
  const size_t dfs = student_ ? count_free(kDf) : 0;
  return count_free(kLoc) * width() + (group().settings.tied_df ? std::min<size_t>(dfs, 1) : dfs);
}

double TailedFamily::bounded_eta(double eta) const {
  return std::clamp(eta, 1 / group().settings.df_bounds.high, 1 / group().settings.df_bounds.low);
}

void TailedFamily::prepare_tails() {
  constants_by_count_.reset();
  double free_eta = kNaN;
  for (size_t k = 0; student_ && k < components(); ++k) {
    if (!is_held(k, kDf)) {
      if (!group().settings.tied_df || std::isnan(free_eta)) free_eta = bounded_eta(eta(k) < 1e-12 ? 0 : eta(k));
      at(k)[stride() - 1] = free_eta;
    }
    tail_constants_[k] = k > 0 && eta(k) == eta(k - 1) ? tail_constants_[k - 1] : student_constant(eta(k), width());
  }
}

// With the scale free, its best response is folded in, since df and scale trade off strongly.
TailedFamily::EtaQuadratic TailedFamily::eta_quadratic(FamilySums statistics, size_t k, bool with_scale) const {
  const double* sums = tail_sums(statistics.sums, k);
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

void TailedFamily::maximise_df(FamilySums statistics, Step step, bool with_scale, double* next) const {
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
    const double* sums = tail_sums(statistics.sums, k);
    if (!with_scale || is_held(k, kScale) || !(sums[kTauInformation] > 0)) continue;
    const double tau = (coordinates[stride() - 1] - eta(k)) * sums[kByEtaAndTau] / sums[kTauInformation];
    const double stretch = std::exp(std::clamp(tau, -1.0, 1.0) / 2);
    for (size_t i = width(); i < stride() - 1; ++i) coordinates[i] *= stretch;
  }
}

double TailedFamily::eta_slope(FamilySums statistics, size_t k) const {
  return eta_quadratic(statistics, k, false).slope;
}

void TailedFamily::add_expected_tail_sums(size_t k, double total, double* derivatives) const {
  const double d = real(width());
  derivatives[kByEta] -= total * tail_constants_[k].slope;
  derivatives[kEtaInformation] += total * (tail_constants_[k].curvature + information_of_eta(eta(k), d));
  derivatives[kTauInformation] += total * d / (2 + 2 * (d + 2) * eta(k));
}

// Heavy tails raise the peak, in many columns by hundreds of nats. A component of few rows could put it on the rows
// that it fits exactly, so there it is charged for that.
double TailedFamily::add_tail_prior(size_t k, double rows, EditedSums out) const {
  if (!student_ || is_held(k, kDf)) return 0;
  const double exact = real(group().settings.rank + 1);
  const double charged = std::min(rows, exact) * std::clamp(2 - rows / (kRowsToDetermine * exact), 0.0, 1.0);
  tail_sums(out.sums, k)[kByEta] -= kCostOfEta + charged * tail_constants_[k].slope;
  tail_sums(out.sums, k)[kEtaInformation] += charged * tail_constants_[k].curvature;
  return kCostOfEta * eta(k) + charged * tail_constants_[k].value;
}

}  // namespace bellmix
