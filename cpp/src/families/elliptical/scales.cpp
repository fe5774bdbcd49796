#include "families/elliptical/scales.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "contracts/family.hpp"
#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"
#include "support/parallel.hpp"

namespace bellmix {

const ColumnProfile& ruling_column(const Group& group, size_t j) {
  const auto varying_spread = [](const ColumnProfile& column) { return column.constant ? 0 : column.spread; };
  return group.has_one_unit() ? *std::ranges::max_element(group.profiles, {}, varying_spread) : group.profiles[j];
}

Scales::Scales(const Group& group, size_t components)
    : form_(&scale_form_of(group)),
      width_(group.columns.size()),
      components_(components),
      diagonal_(form_->is_diagonal()),
      tied_(form_->own_size(width_) == 0),
      keeps_precisions_(group.has_prior()),
      is_blurred_(group.settings.objective == Objective::score),
      size_(diagonal_ ? width_ : triangle(width_)),
      values_(3 * width_ + matrices() * matrix_size()) {
  // A sphere has one floor, that of the finest column.
  const auto varying_floor = [&](size_t j) { return group.profiles[j].constant ? kInf : group.floor(j); };
  const size_t finest = group.is_spherical() ? std::ranges::min(first_indices(width_), {}, varying_floor) : 0;
  const ColumnProfile& first = ruling_column(group, 0);
  for (size_t j = 0; j < width_; ++j) {
    const double unit = (group.has_one_unit() ? first : group.profiles[j]).unit;
    const double floor = group.floor(group.is_spherical() ? finest : j) / unit;
    values_[j] = 1 / unit;
    values_[2 * width_ + j] = square(group.profiles[j].ties.blur / unit);
    values_[width_ + j] = floor > 0 ? std::max(group.settings.reg_covar > 0 ? 0 : floor, 1e-100) : 0;
    log_volume_unit_ += std::log(unit);
  }
  redundancy_.resize(group.is_linked() ? width_ : 0, Redundancy::none);
  for (size_t j = 0; j < redundancy_.size() && group.settings.reg_covar == 0; ++j) {
    if (group.profiles[j].collinear) redundancy_[j] = Redundancy::collinear;
    if (group.profiles[j].constant) redundancy_[j] = Redundancy::constant;
  }
}

ScaleProblem Scales::problem() const {
  return {width_, components_, floors(), real(matrices() * size_) * (diagonal_ ? 4 : 4 + real(width_) / 8),
          redundancy_.data()};
}

bool Scales::prepare(ScaleCoordinates<double> at, FunctionRef<bool(size_t)> is_held) {
  const ScaleProblem asked = problem();
  if (!form_->settle(asked, at.shared)) return false;
  std::atomic<bool> valid = true;
  parallel_for(matrices(), asked.cycles, [&](size_t k) {
    if (form_->expand(asked, at, k, is_held(k), &values_[start_of(k)])) return derive(k);
    valid = false;
  });
  return valid;
}

void Scales::derive(size_t k) {
  double* inverse = &values_[start_of(k) + size_];
  LogProduct determinant(log_volume_unit_);
  for (size_t j = 0; j < width_; ++j) {
    const double pivot = factor(k)[diagonal_index(j)];
    if (diagonal_) inverse[j] = 1 / pivot;
    determinant.multiply(pivot);
  }
  if (!diagonal_) invert_triangle(factor(k), width_, inverse);
  inverse[size_] = -determinant.log() - real(width_) * kLogTwoPi / 2;
  if (!keeps_precisions_) return;
  double* precision = inverse + size_ + 2;
  if (diagonal_) std::transform(inverse, inverse + size_, precision, square);
  if (!diagonal_) transposed_product(inverse, inverse, width_, precision);
  double& distance = inverse[size_ + 1] = 0;
  for (size_t j = 0; is_blurred_ && j < width_; ++j) distance += blur(j) * precision[diagonal_index(j)];
}

double Scales::trace(size_t k, const double* packed) const {
  double sum = kernels().dot(precision(k), packed, size_);
  if (diagonal_) return sum;
  sum *= 2;
  for (size_t j = 0; j < width_; ++j) sum -= precision(k)[diagonal_index(j)] * packed[diagonal_index(j)];
  return sum;
}

void Scales::precision_times(size_t k, const double* vector, double* out) const {
  constexpr size_t kShortRow = 8;  // is quicker without a call
  const double* inverse = whitener(k);
  for (size_t j = 0; j < width_; ++j) out[j] = diagonal_ ? vector[j] * square(inverse[j]) : 0;
  for (size_t i = 0; i < width_ && !diagonal_; ++i) {
    const double* row = inverse + triangle(i);
    if (i >= kShortRow) {
      kernels().add_multiple(kernels().dot(row, vector, i + 1), row, i + 1, out);
      continue;
    }
    const double whitened = std::inner_product(row, row + i + 1, vector, 0.0);
    for (size_t j = 0; j <= i; ++j) out[j] += row[j] * whitened;
  }
}

double Scales::variance(size_t k, size_t j) const {
  if (diagonal_) return square(factor(k)[j]);
  return kernels().dot(factor(k) + triangle(j), factor(k) + triangle(j), j + 1);
}

std::vector<double> Scales::factor_of(const Parameter& parameter, Role role) const {
  if (role == Role::deviation) return {finite_positive_number(parameter) * inverse_units()[0]};
  const ScaleMatrix matrix(parameter, width_);
  std::vector<double> packed(size_, 0.0);
  for (size_t i = 0; i < width_; ++i) {
    packed[diagonal_index(i)] = std::sqrt(matrix(i, i)) * inverse_units()[i];
    if (diagonal_ || matrix.is_diagonal()) continue;
    for (size_t j = triangle(i); j < triangle(i + 1); ++j) packed[j] = matrix.factor()[j] * inverse_units()[i];
  }
  return packed;
}

void Scales::add_matrix(const double* factor, double weight, double* packed) const {
  const std::vector<double> matrix = diagonal_ ? std::vector<double>() : outer_square(factor, width_);
  for (size_t i = 0; i < width_; ++i) {
    if (diagonal_) packed[i] += weight * square(factor[i]);
    if (!diagonal_) kernels().add_multiple(weight, &matrix[i * width_], i + 1, packed + triangle(i));
  }
}

// Thin in some direction exactly when own - kThinVariance * pooled is not positive definite.
bool Scales::is_thin(size_t k, const double* weights) const {
  if (tied_) return false;
  std::vector<double> excess(size_, 0.0);
  for (size_t other = 0; other < components_; ++other) {
    if (size_ > 100) checkpoint();
    add_matrix(factor(other), (other == k ? 1 : 0) - kThinVariance * weights[other], excess.data());
  }
  if (diagonal_) return std::ranges::min(excess) <= 0;
  std::vector<double> unused(size_);
  return !plain_cholesky(excess.data(), width_, 0, kEpsilon, unused.data());
}

}  // namespace bellmix
