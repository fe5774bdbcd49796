#pragma once

// Elementary functions on the narrow domains of the hot loops, where they cost about half of xsimd's general ones.
// Coefficients are Chebyshev fits, accurate to the last place or two.

#include "kernels/simd.hpp"

namespace bellmix {
namespace {

constexpr double kPi = 3.141592653589793;
constexpr double kLn2High = 0x1.62e42fee00000p-1;  // 32 bits, so that products with exponents are exact
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding this rounds to an integer, and leaves that integer in the low bits.
constexpr double kRounder = 0x1.8p52;

// c[0] + c[1] x + ...
template <size_t N>
BELLMIX_INLINE Vec polynomial(Vec x, const double (&c)[N]) {
  Vec sum(c[N - 1]);
  unroll<N - 1>([&](auto i) BELLMIX_LAMBDA { sum = xsimd::fma(sum, x, Vec(c[N - 2 - i])); });
  return sum;
}

// exp(x) for |x| <= 708. Anything else gives garbage.
BELLMIX_INLINE Vec exp_normal(Vec x) {
  constexpr double kSeries[] = {1.0,
                                1.0,
                                0.5000000000000001,
                                0.16666666666666669,
                                0.041666666666623824,
                                0.008333333333330039,
                                0.0013888888917367081,
                                0.00019841269863171557,
                                2.4801521057868204e-05,
                                2.7557268276905696e-06,
                                2.7620201591031547e-07,
                                2.5100472505694996e-08};
  const Vec shifted = xsimd::fma(x, Vec(1.4426950408889634), Vec(kRounder));
  const Vec n = shifted - kRounder;
  const Vec rest = xsimd::fnma(n, Vec(kLn2Low), xsimd::fnma(n, Vec(kLn2High), x));
  return from_bits(bits_of(polynomial(rest, kSeries)) + (bits_of(shifted) << 52));
}

// exp(x) for any x, subnormal results included.
BELLMIX_INLINE Vec exp_any(Vec x) {
  if (xsimd::all(xsimd::abs(x) <= 708.0)) return exp_normal(x);
  const Vec root = exp_normal(0.5 * at_least(at_most(x, 1400), -1400));
  return xsimd::select(xsimd::abs(x) <= 708.0, exp_normal(x), xsimd::select(xsimd::isnan(x), x, root * root));
}

void exp_values(const double* x, size_t n, double* out) {
  map(x, n, out, [](Vec v) BELLMIX_LAMBDA { return exp_any(v); });
}

// log(u + correction) for a finite, normal u > 0, and a correction below its last place that is zero unless u > 1/2.
BELLMIX_INLINE Vec log_corrected(Vec u, Vec correction) {
  constexpr double kSeries[] = {0.666666666666667,   0.3999999999989827, 0.2857142862653362, 0.22222211043776857,
                                0.18182895750119193, 0.1533150161114533, 0.1461916613488797};
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  // u = 2^n m with m in [sqrt(1/2), sqrt(2)), and log m = 2 atanh(f / (2 + f)) with f = m - 1.
  const Bits biased = (bits_of(u) + Bits(kOne - kRootHalf)) >> 52;
  const Vec n = from_bits(biased | bits_of(Vec(0x1p52))) - (0x1p52 + 1023);
  const Vec m = from_bits(bits_of(u) + Bits(kOne) - (biased << 52));
  const Vec f = (m - 1.0) + keep(n == 0.0, correction);
  const Vec s = f / (f + 2.0);
  const Vec z = s * s;
  const Vec tail = s * xsimd::fms(z, polynomial(z, kSeries), f);
  return xsimd::fma(n, Vec(kLn2High), f + xsimd::fma(n, Vec(kLn2Low), tail));
}

BELLMIX_INLINE Vec log_normal(Vec u) { return log_corrected(u, Vec(0.0)); }

// xsimd's log is wrong below the normal range.
BELLMIX_INLINE Vec log_any(Vec x) {
  const Mask subnormal = x < 0x1p-1022;
  return xsimd::log(xsimd::select(subnormal, x * 0x1p54, x)) - keep(subnormal, Vec(54 * (kLn2High + kLn2Low)));
}

// log(1 + y) for y >= 0. Infinity and NaN pass through.
BELLMIX_INLINE Vec log1p_positive(Vec y) {
  const Vec u = y + 1.0;
  return xsimd::select(y <= kHuge, log_corrected(u, y - (u - 1.0)), y);
}

void log_values(const double* x, size_t n, double* out) {
  map(x, n, out, [](Vec v) BELLMIX_LAMBDA { return log_any(v); });
}

struct SinCos {
  Vec sin;
  Vec cos;
};

// Of 2 pi (x + correction) / period. Whole quarter turns are removed in the caller's unit, where that is exact.
BELLMIX_INLINE SinCos sincos_turn(Vec x, double period, Vec correction = Vec(0.0)) {
  constexpr double kSine[] = {-0.16666666666666666,  0.008333333333330925,    -0.00019841269836722418,
                              2.755731608381636e-06, -2.5051127944014188e-08, 1.5917848524808262e-10};
  constexpr double kCosine[] = {1.0,
                                -0.5,
                                0.041666666666666664,
                                -0.0013888888888887382,
                                2.480158729874307e-05,
                                -2.7557317260008837e-07,
                                2.0876143827993133e-09,
                                -1.1382456778061306e-11};
  const Vec shifted = xsimd::fma(x, Vec(4 / period), Vec(kRounder));
  const Vec rest = xsimd::fnma(shifted - kRounder, Vec(period / 4), x) + correction;
  // The bounds matter only past 2^49 turns, where x no longer resolves a direction.
  const Vec t = at_least(at_most(rest * (2 * kPi / period), 0.8), -0.8);
  const Vec z = t * t;
  const Vec sine = xsimd::fma(t * z, polynomial(z, kSine), t);
  const Vec cosine = polynomial(z, kCosine);
  const Bits quadrant = bits_of(shifted);
  const Mask swapped = from_bits((quadrant << 63) | bits_of(Vec(1.0))) < 0.0;
  const auto signed_by = [](Vec v, Bits q) BELLMIX_LAMBDA { return v ^ from_bits((q >> 1) << 63); };
  return {signed_by(xsimd::select(swapped, cosine, sine), quadrant),
          signed_by(xsimd::select(swapped, sine, cosine), quadrant + Bits(1))};
}

// The rounding error of difference = a - b.
BELLMIX_INLINE Vec subtraction_error(Vec a, Vec b, Vec difference) {
  const Vec virtual_b = a - difference;
  return (a - (difference + virtual_b)) + (virtual_b - b);
}

}  // namespace
}  // namespace bellmix
