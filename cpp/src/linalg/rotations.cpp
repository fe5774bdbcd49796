#include "linalg/rotations.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "linalg/matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/checkpoint.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// The iteration keeps small eigenvalues accurate if the largest variances come first, so the columns are sorted.
void principal_axes(const double* packed, size_t width, double* variances, double* axes) {
  if (width > 64) checkpoint();
  Columns order = first_indices(width);
  std::ranges::stable_sort(order, std::greater(), [&](size_t j) { return packed[triangle(j) + j]; });
  Eigen::MatrixXd sorted(width, width);
  for (size_t i = 0; i < width; ++i) {
    for (size_t j = 0; j < width; ++j) {
      const auto [column, row] = std::minmax(order[i], order[j]);
      sorted(index_of(j), index_of(i)) = packed[triangle(row) + column];
    }
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(sorted);
  for (size_t i = 0; i < width; ++i) {
    const Eigen::Index found = index_of(width - 1 - i);
    const double* vector = solver.eigenvectors().col(found).data();
    double agreement = 0;
    for (size_t j = 0; j < width; ++j) agreement += vector[j] * axes[i * width + order[j]];
    for (size_t j = 0; j < width; ++j) axes[i * width + order[j]] = agreement < 0 ? -vector[j] : vector[j];
    variances[i] = std::max(solver.eigenvalues()[found], 0.0);
  }
}

// Newton and Schulz: Q becomes (3 I - Q Q') Q / 2, which doubles the correct digits.
bool orthogonalise(double* axes, size_t width) {
  const Scratch memory(triangle(width) + 2 * width * width);
  double* step = &memory[triangle(width)];
  double* next = step + width * width;
  for (double before = 1;;) {
    gram_of_rows(axes, width, width, memory.data());
    double error = 0;
    for (size_t i = 0; i < width; ++i) memory[triangle(i) + i] -= 1;
    for (size_t i = 0; i < triangle(width); ++i) error = std::max(error, std::abs(memory[i]));
    if (error < 16 * kEpsilon * real(width)) return true;
    if (!(error < 0.9 * before)) return false;
    before = error;
    unpack_symmetric(memory.data(), width, step);
    combine_rows(step, width, width, axes, width, next);
    kernels().add_multiple(-0.5, next, width * width, axes);
  }
}

// As three shears, which need no copy.
void turn_rows(double cos, double sin, size_t length, double* a, double* b) {
  const double half_tan = sin / (1 + cos);
  kernels().add_multiple(half_tan, b, length, a);
  kernels().add_multiple(-sin, a, length, b);
  kernels().add_multiple(half_tan, b, length, a);
}

void multiply_rows(const double* a, size_t a_rows, const double* b, size_t b_rows, size_t length, double* out,
                   size_t stride) {
  const Kernels& kernel = kernels();
  for (size_t i = 0; i < a_rows; ++i) {
    if (b_rows * length > 50'000) checkpoint();
    for (size_t j = 0; j < b_rows; ++j) out[i * stride + j] = kernel.dot(a + i * length, b + j * length, length);
  }
}

void gram_of_rows(const double* a, size_t rows, size_t length, double* packed) {
  for (size_t i = 0; i < rows; ++i) multiply_rows(a + i * length, 1, a, i + 1, length, packed + triangle(i), 0);
}

void combine_rows(const double* a, size_t rows, size_t terms, const double* b, size_t length, double* out) {
  const Kernels& kernel = kernels();
  std::fill_n(out, rows * length, 0.0);
  for (size_t i = 0; i < rows; ++i) {
    if (terms * length > 50'000) checkpoint();
    for (size_t j = 0; j < terms; ++j) kernel.add_multiple(a[i * terms + j], b + j * length, length, out + i * length);
  }
}

}  // namespace bellmix
