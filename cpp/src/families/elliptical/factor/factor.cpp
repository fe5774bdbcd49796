// FactorFamily's coordinates and parameters, and what it says of them.

#include "families/elliptical/factor/factor.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "linalg/low_rank.hpp"
#include "linalg/rotations.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

// A maximum can leave a column no noise at all (a Heywood case). It keeps this share of its common variance.
constexpr double kLeastNoiseShare = 1e-7;
// In noise variances: a common variance, or a squared offset from the centre, beyond which rows go one by one.
constexpr double kDelicate = 1e8;

}  // namespace

// No loadings would be a fixed point, so they start at random.
FactorFamily::FactorFamily(const GroupPointer& group, size_t components)
    : TailedFamily(group, components, (1 + group->settings.rank) * group->columns.size(), 0),
      rank_(group->settings.rank),
      inverse_units_(width()),
      offsets_(components * width()),
      derived_(components) {
  Stream stream(0);
  const double size = 1 / std::sqrt(real(rank_));
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& column = group->profiles[j];
    inverse_units_[j] = 1 / column.unit;
    at(0)[j] = column.centre / column.unit;
    const double deviation = at(0)[width() + j] = column.spread / column.unit;
    for (size_t r = 0; r < rank_; ++r) at(0)[(2 + r) * width() + j] = deviation * size * (stream.uniform() - 0.5);
  }
  for (size_t k = 1; k < components; ++k) copy_own(k, *this, 0);
}

double FactorFamily::search_cost_of(const Group& group, size_t components) {
  const double width = real(group.columns.size());
  return width + real(components) * (width * real(group.settings.rank + 2) / 7 + (has_tails(group) ? 5 : 0));
}

double FactorFamily::common_variance(const double* loadings, size_t j) const {
  double sum = 0;
  for (size_t r = 0; r < rank_; ++r) sum += square(loadings[r * width() + j]);
  return sum;
}

// Ties are blurred by a floor, which is simpler here than added noise.
double FactorFamily::noise_floor(size_t k, size_t j, const double* loadings) const {
  const std::vector<std::vector<double>>& shrinkage = group().shrinkage;
  double floor = group().settings.reg_covar > 0 ? 0 : group().floor(j);
  if (group().settings.objective == Objective::score) floor = std::max(floor, group().profiles[j].ties.blur);
  if (k < shrinkage.size() && !shrinkage[k].empty()) floor = std::max(floor, shrinkage[k][1 + width() + j]);
  return std::max({floor * inverse_units_[j], std::sqrt(kLeastNoiseShare * common_variance(loadings, j)), 1e-100});
}

bool FactorFamily::derive(size_t k) {
  const size_t d = width();
  Derived& own = derived_[k];
  own.inverse.resize(d);
  own.is_delicate = false;
  LogProduct determinant;
  for (size_t j = 0; j < d; ++j) {
    double& deviation = at(k)[d + j];
    if (!is_held(k, kScale)) deviation = std::max(std::abs(deviation), noise_floor(k, j, loadings(k)));
    own.inverse[j] = 1 / deviation;
    const double offset = offsets_[k * d + j] = loc(k)[j] - centre_[j];
    determinant.multiply(deviation / inverse_units_[j]);
    own.is_delicate =
        own.is_delicate || !(common_variance(loadings(k), j) + square(offset) < kDelicate * square(deviation));
  }
  const Scratch whitened(rank_ * d);
  for (size_t r = 0; r < rank_; ++r) {
    for (size_t j = 0; j < d; ++j) whitened[r * d + j] = loadings(k)[r * d + j] * own.inverse[j];
  }
  for (auto* matrix : {&own.capacity, &own.root, &own.unroot}) matrix->resize(triangle(rank_));
  gram_of_rows(whitened.data(), rank_, d, own.capacity.data());
  for (size_t r = 0; r < rank_; ++r) own.capacity[triangle(r) + r] += 1;
  own.log_peak = -determinant.log() - real(d) * kLogTwoPi / 2 -
                 factorise_capacity(own.capacity.data(), rank_, own.root.data(), own.unroot.data());
  own.projection.resize(rank_ * d);
  triangle_times_rows(own.unroot.data(), rank_, whitened.data(), d, own.projection.data());
  for (size_t r = 0; r < rank_; ++r) {
    for (size_t j = 0; j < d; ++j) own.projection[r * d + j] *= own.inverse[j];
  }
  return std::isfinite(own.log_peak);
}

void FactorFamily::pack_slopes() {
  const size_t d = width();
  const size_t count = components() * rank_;
  slopes_.resize(count * d);
  intercepts_.assign(2 * count, 0.0);
  for (size_t i = 0; i < count; ++i) {
    const Derived& own = derived_[i / rank_];
    const double* row = &own.projection[i % rank_ * d];
    intercepts_[i] = -kernels().dot(row, &offsets_[i / rank_ * d], d);
    for (size_t first = 0; first < d; first += kFactorPanel) {
      const size_t length = std::min(kFactorPanel, d - first);
      std::copy_n(row + first, length, &slopes_[first * count + i * length]);
    }
  }
}

bool FactorFamily::prepare() {
  prepare_tails();
  centre_.assign(width(), 0.0);
  for (size_t k = 0; k < components(); ++k)
    kernels().add_multiple(1 / real(components()), loc(k), width(), centre_.data());
  std::atomic<bool> valid = true;
  parallel_for(components(), cycles_of_step(), [&](size_t k) {
    if (!derive(k)) valid = false;
  });
  if (!valid) return false;
  is_delicate_ = std::ranges::any_of(derived_, &Derived::is_delicate);
  pack_slopes();
  // The harmonic mean is the centre that the prior of the noise is highest at.
  pooled_noise_.assign(group().settings.objective == Objective::score ? width() : 0, 0.0);
  for (size_t j = 0; j < pooled_noise_.size(); ++j) {
    for (const Derived& own : derived_) pooled_noise_[j] += square(own.inverse[j]);
    pooled_noise_[j] = real(components()) / pooled_noise_[j];
  }
  return true;
}

Parameters FactorFamily::parameters(size_t k) const {
  const size_t d = width();
  std::vector<double> by_column(d * rank_);
  std::vector<double> variances(d);
  for (size_t j = 0; j < d; ++j) {
    variances[j] = square(noise(k)[j] / inverse_units_[j]);
    if (!(variances[j] > 1e-305 && variances[j] < 1e305))
      fail("column ", group().columns[j], " has a variance outside the range of float64: rescale it");
    for (size_t r = 0; r < rank_; ++r) by_column[j * rank_ + r] = loadings(k)[r * d + j] / inverse_units_[j];
  }
  Parameters matrix;
  matrix.emplace_back("loadings", std::move(by_column), std::vector{d, rank_});
  matrix.emplace_back("noise", std::move(variances));
  return parameters_around(k, inverse_units_.data(), std::move(matrix));
}

void FactorFamily::assign(size_t k, const Parameter& parameter) {
  if (assign_location_or_tail(k, parameter, inverse_units_.data())) return;
  const size_t d = width();
  const bool is_noise = kind().role_of(parameter.name) == Role::matrix;
  if (!is_noise && parameter.values.size() != d * rank_)
    fail("rank is ", rank_, ", but the loadings to start from have ", parameter.values.size() / d, " columns");
  for (size_t j = 0; j < d; ++j) {
    if (is_noise) at(k)[d + j] = std::sqrt(parameter.values[j]) * inverse_units_[j];
    for (size_t r = 0; r < rank_ && !is_noise; ++r)
      at(k)[(2 + r) * d + j] = parameter.values[j * rank_ + r] * inverse_units_[j];
  }
}

void FactorFamily::assign_all(std::span<const Parameters> parameters, const double* weights) {
  Family::assign_all(parameters, weights);
  const double total = std::reduce(weights, weights + components());
  pool_tails([&](size_t k) { return total > 0 ? weights[k] / total : 1 / real(components()); });
}

// Turning the factors changes nothing.
size_t FactorFamily::free_parameters() const {
  return free_locations_and_tails() + count_free(kScale) * ((rank_ + 1) * width() - triangle(rank_ - 1));
}

double FactorFamily::uniqueness(size_t k, size_t j) const {
  return 1 - common_variance(derived_[k].projection.data(), j) * square(noise(k)[j]);
}

// In a Heywood case a factor takes up the column's whole residual. Here other columns leave it none to take.
bool FactorFamily::follows_from_others(size_t k, size_t j) const {
  return square(noise(k)[j]) < 4 * kLeastNoiseShare * common_variance(loadings(k), j) && uniqueness(k, j) > 0.01;
}

bool FactorFamily::is_redundant(size_t j) const {
  size_t k = 0;
  while (k < components() && follows_from_others(k, j)) ++k;
  return group().profiles[j].constant || k == components();
}

Symptoms FactorFamily::symptoms(size_t k, const double* /*weights*/) const {
  Symptoms found;
  for (size_t j = 0; j < width() && !is_held(k, kScale); ++j) {
    const ColumnProfile& column = group().profiles[j];
    if (is_redundant(j)) continue;
    const double deviation = std::sqrt(square(noise(k)[j]) + common_variance(loadings(k), j)) / inverse_units_[j];
    if (group().floor(j) > column.floor) {
      found.on_step_floor = found.on_step_floor || deviation <= group().floor(j) * (1 + 1e-6);
      continue;
    }
    const double step = components() > 1 ? std::min(kRoundingDeviation * column.step, column.spread / 2) : 0;
    found.on_ties = found.on_ties || deviation <= std::max(2 * column.floor, step) || follows_from_others(k, j);
  }
  return found;
}

void FactorFamily::add_redundant_columns(Columns& columns) const {
  for (size_t j = 0; j < width(); ++j) {
    if (is_redundant(j)) columns.push_back(group().columns[j]);
  }
}

}  // namespace bellmix
