#pragma once

// The coordinates of one matrix. sharing.hpp makes forms of them, and ScaleForm explains each function.

#include <algorithm>
#include <cmath>

#include "contracts/form.hpp"
#include "linalg/triangles.hpp"
#include "support/numbers.hpp"

namespace bellmix {

inline bool raise_pivot(double& pivot, double floor, bool is_held) {
  if (!(pivot > 0 && pivot < kInf)) return false;
  if (!is_held) pivot = std::max(pivot, floor);
  return true;
}

// The coordinates are the factor itself.
template <bool Diagonal>
struct WholeFactor {
  static constexpr bool kDiagonal = Diagonal;

  static size_t size(size_t width) { return Diagonal ? width : triangle(width); }

  static bool expand(const ScaleProblem& problem, double* at, bool is_held, double* factor) {
    for (size_t j = 0; j < problem.width; ++j) {
      if (!raise_pivot(at[Diagonal ? j : triangle(j) + j], problem.floors[j], is_held)) return false;
    }
    std::copy_n(at, size(problem.width), factor);
    return true;
  }

  static void contract(size_t width, const double* factor, double* at) { std::copy_n(factor, size(width), at); }
  static void chain(size_t width, const double* by_factor, double* out) { contract(width, by_factor, out); }
};

struct FullShape : WholeFactor<false> {
  static void estimate(const ScaleProblem& problem, const double* scatter, double* at) {
    floored_cholesky(scatter, problem.width, problem.floors, kRelativePivotFloor, at);
  }
};

struct DiagonalShape : WholeFactor<true> {
  static void estimate(const ScaleProblem& problem, const double* scatter, double* at) {
    for (size_t j = 0; j < problem.width; ++j) at[j] = std::sqrt(std::max(scatter[j], square(problem.floors[j])));
  }
};

// One deviation. Its columns have one unit and one floor.
struct SphereShape {
  static constexpr bool kDiagonal = true;

  static size_t size(size_t /*width*/) { return 1; }

  static bool expand(const ScaleProblem& problem, double* at, bool is_held, double* factor) {
    if (!raise_pivot(*at, problem.floors[0], is_held)) return false;
    std::fill_n(factor, problem.width, *at);
    return true;
  }

  static void contract(size_t width, const double* factor, double* at) {
    const double largest = *std::max_element(factor, factor + width);
    double sum = 0;
    for (size_t j = 0; j < width; ++j) sum += square(factor[j] / largest);
    *at = largest * std::sqrt(sum / real(width));
  }

  static void chain(size_t width, const double* by_factor, double* out) {
    *out = std::accumulate(by_factor, by_factor + width, 0.0);
  }

  static void estimate(const ScaleProblem& problem, const double* scatter, double* at) {
    double mean = 0;
    for (size_t j = 0; j < problem.width; ++j) mean += scatter[j] / real(problem.width);
    *at = std::sqrt(std::max(mean, square(problem.floors[0])));
  }
};

}  // namespace bellmix
