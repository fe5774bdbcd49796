#include "linalg/low_rank.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "linalg/rotations.hpp"
#include "linalg/triangles.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// No pivot of the identity plus a square can be under 1.
double factorise_capacity(const double* capacity, size_t rank, double* root, double* unroot) {
  const Scratch floors(rank);
  std::fill_n(floors.data(), rank, 1.0);
  floored_cholesky(capacity, rank, floors.data(), kEpsilon, root);
  invert_triangle(root, rank, unroot);
  LogProduct product;
  for (size_t r = 0; r < rank; ++r) product.multiply(root[triangle(r) + r]);
  return product.log();
}

double solve_capacity(const double* unroot, size_t rank, double* v) {
  const Scratch half(rank);
  triangle_times_rows(unroot, rank, v, 1, half.data());
  transposed_triangle_times_rows(unroot, rank, half.data(), 1, v);
  return kernels().dot(half.data(), half.data(), rank);
}

void triangle_times_rows(const double* packed, size_t rank, const double* rows, size_t length, double* out) {
  for (size_t r = 0; r < rank; ++r) {
    if (length == 1) out[r] = std::inner_product(rows, rows + r + 1, packed + triangle(r), 0.0);
    if (length > 1) combine_rows(packed + triangle(r), 1, r + 1, rows, length, out + r * length);
  }
}

void transposed_triangle_times_rows(const double* packed, size_t rank, const double* rows, size_t length, double* out) {
  std::fill_n(out, rank * length, 0.0);
  for (size_t r = 0; r < rank; ++r) {
    for (size_t c = 0; c <= r && length == 1; ++c) out[c] += packed[triangle(r) + c] * rows[r];
    for (size_t c = 0; c <= r && length > 1; ++c)
      kernels().add_multiple(packed[triangle(r) + c], rows + r * length, length, out + c * length);
  }
}

}  // namespace bellmix
