#pragma once

#include <cstddef>
#include <limits>
#include <numbers>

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

}  // namespace bellmix
