#pragma once

#include <vector>

#include "bellmix/parameters.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// A checked covariance or scale matrix with its Cholesky factor. A diagonal one is stored as its diagonal.
class ScaleMatrix {
 public:
  // Takes a width x width matrix or its diagonal. Throws unless it is finite, symmetric and positive definite.
  ScaleMatrix(const Parameter& parameter, size_t width);

  bool is_diagonal() const { return diagonal_; }
  double operator()(size_t i, size_t j) const {
    if (diagonal_) return i == j ? cells_[i] : 0;
    return cells_[i * width_ + j];
  }
  // In full, or the diagonal alone.
  const std::vector<double>& cells() const { return cells_; }
  // The packed lower triangle, or the standard deviations of a diagonal matrix.
  const std::vector<double>& factor() const { return factor_; }
  double log_determinant() const;
  // sqrt(a' M a), through the factor, where nothing can cancel to below zero.
  double deviation_along(const std::vector<double>& a) const;
  // Both in full. The whitener is the inverse of the factor.
  std::vector<double> whitener() const;
  std::vector<double> inverse() const;
  Parameter as_parameter(std::string name) const;

 private:
  size_t width_;
  bool diagonal_;
  std::vector<double> cells_;
  std::vector<double> factor_;
};

Parameter square_or_diagonal(const char* name, std::vector<double> cells, size_t width);
// The packed Cholesky factor of a row-major symmetric matrix, or nothing if it is not positive definite.
std::vector<double> cholesky_factor(const std::vector<double>& matrix, size_t width);
}  // namespace bellmix
