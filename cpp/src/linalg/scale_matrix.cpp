#include "linalg/scale_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "linalg/matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/checkpoint.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// Relative to the two variances. It passes a matrix that was inverted, or computed in single precision.
constexpr double kSymmetryTolerance = 1e-6;

// Averages the two triangles, and returns whether they are all zero.
bool symmetrise(std::vector<double>& cells, size_t width, const std::string& name) {
  bool diagonal = true;
  for (size_t i = 0; i < width; ++i) {
    if (i > 256) checkpoint();
    for (size_t j = 0; j < i; ++j) {
      double& below = cells[i * width + j];
      double& above = cells[j * width + i];
      if (below != above) {
        const double size = std::sqrt(std::abs(cells[i * width + i])) * std::sqrt(std::abs(cells[j * width + j]));
        if (std::abs(below - above) > kSymmetryTolerance * size) {
          fail(name, " must be symmetric, but entry (", j, ", ", i, ") is ", above, " and (", i, ", ", j, ") is ",
               below);
        }
        below = above = below / 2 + above / 2;
      }
      diagonal = diagonal && below == 0;
    }
  }
  return diagonal;
}

}  // namespace

ScaleMatrix::ScaleMatrix(const Parameter& parameter, size_t width)
    : width_(width), diagonal_(parameter.shape.size() < 2), cells_(parameter.values) {
  const std::string& name = parameter.name;
  if (cells_.size() != (diagonal_ ? width : width * width) ||
      (!diagonal_ && parameter.shape != std::vector{width, width})) {
    fail(name, " must be a ", width, " x ", width, " matrix or its diagonal, to match loc");
  }
  if (!std::ranges::all_of(cells_, [](double cell) { return std::isfinite(cell); })) fail(name, " must be finite");
  if (!diagonal_ && symmetrise(cells_, width, name)) {
    for (size_t i = 0; i < width; ++i) cells_[i] = cells_[i * width + i];
    cells_.resize(width);
    cells_.shrink_to_fit();
    diagonal_ = true;
  }
  for (size_t i = 0; i < width; ++i) {
    const double variance = (*this)(i, i);
    if (!(variance > 0)) fail(name, " must be positive definite, but its diagonal entry ", i, " is ", variance);
    if (diagonal_) factor_.push_back(std::sqrt(variance));
  }
  if (!diagonal_) factor_ = cholesky_factor(cells_, width);
  if (factor_.empty()) fail(name, " must be positive definite, but is singular or indefinite");
}

double ScaleMatrix::log_determinant() const {
  double sum = 0;
  for (size_t j = 0; j < width_; ++j) sum += 2 * std::log(factor_[diagonal_ ? j : triangle(j) + j]);
  return sum;
}

double ScaleMatrix::deviation_along(const std::vector<double>& a) const {
  Vector image = Vector::Zero(index_of(width_));
  for (size_t i = 0; i < width_; ++i) {
    if (diagonal_) image[index_of(i)] = a[i] * factor_[i];
    if (!diagonal_) image.head(index_of(i + 1)) += a[i] * as_vector(&factor_[triangle(i)], i + 1);
  }
  return image.stableNorm();
}

std::vector<double> ScaleMatrix::whitener() const {
  if (diagonal_) return values_of(Matrix(as_vector(factor_.data(), width_).cwiseInverse().asDiagonal()));
  std::vector<double> packed(factor_.size());
  invert_triangle(factor_.data(), width_, packed.data());
  std::vector<double> full(width_ * width_, 0.0);
  for (size_t i = 0; i < width_; ++i) std::copy_n(&packed[triangle(i)], i + 1, &full[i * width_]);
  return full;
}

std::vector<double> ScaleMatrix::inverse() const {
  if (diagonal_) return values_of(Matrix(as_vector(cells_.data(), width_).cwiseInverse().asDiagonal()));
  std::vector<double> root(factor_.size());
  std::vector<double> packed(factor_.size());
  invert_triangle(factor_.data(), width_, root.data());
  transposed_product(root.data(), root.data(), width_, packed.data());
  std::vector<double> full(width_ * width_);
  unpack_symmetric(packed.data(), width_, full.data());
  return full;
}

Parameter ScaleMatrix::as_parameter(std::string name) const {
  return diagonal_ ? Parameter(std::move(name), cells_) : Parameter(std::move(name), cells_, {width_, width_});
}

Parameter square_or_diagonal(const char* name, std::vector<double> cells, size_t width) {
  if (cells.size() == width) return {name, std::move(cells)};
  return {name, std::move(cells), {width, width}};
}

// Eigen rounds alike on every CPU, so it decides the close cases, and a saved matrix loads anywhere. But it is slow on
// wide matrices, and cannot be interrupted.
std::vector<double> cholesky_factor(const std::vector<double>& matrix, size_t width) {
  constexpr size_t kWide = 48;
  constexpr double kClose = 1e-10;
  const auto lower_triangle = [width](const double* full) {
    std::vector<double> packed(triangle(width));
    for (size_t i = 0; i < width; ++i) std::copy_n(full + i * width, i + 1, &packed[triangle(i)]);
    return packed;
  };
  if (width > kWide) {
    const std::vector<double> packed = lower_triangle(matrix.data());
    std::vector<double> factor(packed.size());
    if (plain_cholesky(packed.data(), width, 0, kClose, factor.data())) return factor;
    if (!plain_cholesky(packed.data(), width, kClose, kEpsilon, factor.data())) return {};
  }
  const Eigen::LLT<Matrix> llt(as_matrix(matrix.data(), width, width));
  if (llt.info() != Eigen::Success || !llt.matrixLLT().diagonal().allFinite()) return {};
  return lower_triangle(llt.matrixLLT().data());
}

}  // namespace bellmix
