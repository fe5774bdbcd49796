#pragma once

#include <vector>

#include "contracts/group.hpp"

namespace bellmix {

// The scale matrices that a form's coordinates describe, in column units, as the kernels take them.
class Scales {
 public:
  Scales(const Group& group, size_t components);
  static const ScaleForm& form_for(const Group& group);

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
  double variance(size_t k, size_t j) const;

  // The factor of a user's deviation or matrix, or of its diagonal if the form has no more.
  std::vector<double> factor_of(const Parameter& parameter, Role role) const;
  // Adds weight * L L'.
  void add_matrix(const double* factor, double weight, double* packed) const;
  // In some direction, under kThinVariance of the mean matrix by these weights.
  bool is_thin(size_t k, const double* weights) const;

 private:
  size_t matrices() const { return tied_ ? 1 : components_; }
  size_t start_of(size_t k) const { return 2 * width_ + (tied_ ? 0 : k) * (2 * size_ + 1); }
  void derive(size_t k);

  const ScaleForm* form_;
  size_t width_;
  size_t components_;
  bool diagonal_;
  bool tied_;
  size_t size_;
  double log_volume_unit_ = 0;
  std::vector<double> values_;  // the inverse units, the floors, and each matrix's factor, whitener and log peak
};

// Whose spread and unit a column takes: its own or, on a sphere, those of the widest column.
const ColumnProfile& ruling_column(const Group& group, size_t j);

}  // namespace bellmix
