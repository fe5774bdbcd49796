#pragma once

// Eigen's views of the library's row-major arrays.

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstddef>
#include <vector>

namespace bellmix {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;

inline Eigen::Index index_of(std::size_t n) { return static_cast<Eigen::Index>(n); }

inline Eigen::Map<const Matrix> as_matrix(const double* cells, std::size_t rows, std::size_t columns) {
  return {cells, index_of(rows), index_of(columns)};
}

inline Eigen::Map<const Vector> as_vector(const double* values, std::size_t count) { return {values, index_of(count)}; }

template <class Dense>
std::vector<double> values_of(const Dense& dense) {
  return {dense.data(), dense.data() + dense.size()};
}

}  // namespace bellmix
