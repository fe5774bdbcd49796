#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

namespace bellmix {

using std::size_t;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kPi = std::numbers::pi;
constexpr double kLogTwoPi = 1.8378770664093456;

constexpr double square(double x) { return x * x; }
constexpr double real(size_t n) { return static_cast<double>(n); }
constexpr size_t divide_up(size_t n, size_t by) { return (n + by - 1) / by; }
constexpr size_t round_up(size_t n, size_t multiple) { return divide_up(n, multiple) * multiple; }
// Where row i of a packed lower triangle starts, and so the size of a triangle of i rows.
constexpr size_t triangle(size_t i) { return i * (i + 1) / 2; }

// 0 to count - 1.
inline std::vector<size_t> first_indices(size_t count) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

using Columns = std::vector<size_t>;

template <class T>
std::vector<T> picked(const std::vector<T>& values, const Columns& columns) {
  std::vector<T> chosen;
  chosen.reserve(columns.size());
  for (const size_t column : columns) chosen.push_back(values[column]);
  return chosen;
}

// log(exp(a) + exp(b))
inline double log_sum(double a, double b) {
  if (a == b) return a + std::numbers::ln2;
  return (a > b ? a : b) + std::log1p(std::exp(-std::abs(a - b)));
}

// The log of a product of positive numbers. One log serves many, while their product stays in range.
class LogProduct {
 public:
  explicit LogProduct(double log = 0) : log_(log) {}
  void multiply(double factor) {
    if (const double product = mantissa_ * factor; product > 1e-200 && product < 1e200) {
      mantissa_ = product;
    } else {
      log_ += std::log(mantissa_);
      mantissa_ = factor;
    }
  }
  double log() const { return log_ + std::log(mantissa_); }

 private:
  double log_;
  double mantissa_ = 1;
};

// The index of the last of `count` sorted values that is at most x, or 0. It has no branch for random x to defeat.
inline size_t last_at_most(const double* sorted, size_t count, double x) {
  size_t index = 0;
  for (size_t length = count; length > 1; length -= length / 2) {
    index += length / 2 * static_cast<size_t>(sorted[index + length / 2] <= x);
  }
  return index;
}

}  // namespace bellmix
