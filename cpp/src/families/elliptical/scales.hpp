#pragma once

#include <vector>

#include "contracts/group.hpp"

namespace bellmix {

// The scale matrices that a form's coordinates describe, in column units, as the kernels take them.
class Scales {
 public:
  Scales(const Group& group, size_t components);

  const ScaleForm& form() const { return *form_; }
  ScaleProblem problem() const;
  bool is_diagonal() const { return diagonal_; }
  bool is_tied() const { return tied_; }
  // Of a factor or a packed matrix, and where its diagonal lies.
  size_t size() const { return size_; }
  size_t diagonal_index(size_t j) const { return diagonal_ ? j : triangle(j) + j; }
  const double* inverse_units() const { return values_.data(); }
  const double* floors() const { return inverse_units() + width_; }

  // False if the coordinates describe no matrices.
  bool prepare(ScaleCoordinates<double> at, FunctionRef<bool(size_t)> is_held);
  const double* factor(size_t k) const { return &values_[start_of(k)]; }
  const double* whitener(size_t k) const { return factor(k) + size_; }  // the inverse of the factor
  double log_peak(size_t k) const { return factor(k)[2 * size_]; }      // of the Gaussian, in the user's units
  double log_peak_in_units(size_t k) const { return log_peak(k) + log_volume_unit_; }
  // The variance that hides a column's ties. Under the score, so much noise adds this to each squared distance.
  double blur(size_t j) const { return floors()[width_ + j]; }
  double blur_distance(size_t k) const { return factor(k)[2 * size_ + 1]; }
  // Of the inverse of component k's matrix times a packed one.
  double trace(size_t k, const double* packed) const;
  void precision_times(size_t k, const double* vector, double* out) const;
  double variance(size_t k, size_t j) const;

  // The factor of a user's deviation or matrix, or of its diagonal if the form has no more.
  std::vector<double> factor_of(const Parameter& parameter, Role role) const;
  // Adds weight * L L'.
  void add_matrix(const double* factor, double weight, double* packed) const;
  // In some direction, under kThinVariance of the mean matrix by these weights.
  bool is_thin(size_t k, const double* weights) const;

 private:
  size_t matrices() const { return tied_ ? 1 : components_; }
  size_t start_of(size_t k) const { return 3 * width_ + (tied_ ? 0 : k) * matrix_size(); }
  size_t matrix_size() const { return (keeps_precisions_ ? 3 : 2) * size_ + 2; }
  const double* precision(size_t k) const { return whitener(k) + size_ + 2; }
  void derive(size_t k);

  const ScaleForm* form_;
  size_t width_;
  size_t components_;
  bool diagonal_;
  bool tied_;
  bool keeps_precisions_;
  bool is_blurred_;
  size_t size_;
  double log_volume_unit_ = 0;
  // The inverse units, floors and blurs; then each matrix's factor, whitener, log peak, blur distance and precision.
  std::vector<double> values_;
  std::vector<Redundancy> redundancy_;  // if the form is linked
};

const ScaleForm& scale_form_of(const Group& group);

// Whose unit a column takes: its own or, if the form compares columns, that of the widest.
const ColumnProfile& ruling_column(const Group& group, size_t j);

}  // namespace bellmix
