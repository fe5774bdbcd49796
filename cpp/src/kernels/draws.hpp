#pragma once

// Random draws. Each is a function of a key and its own index, so neither threads nor vector width change the stream.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
// Rejection loops accept over half of their proposals, so this bound is never met.
constexpr std::uint64_t kMaxProposals = 200;

// The uniforms of one vector of draws: SplitMix64 at counter (slot * 2^32 + index).
class Uniforms {
 public:
  BELLMIX_INLINE Uniforms(std::uint64_t key, size_t first) {
    std::uint64_t lanes[kLanes];
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = i * kGolden;
    state_ = Bits::load_unaligned(lanes) + Bits(key + first * kGolden);
  }

  // In the open interval (0, 1).
  BELLMIX_INLINE Vec next() {
    Bits z = state_;
    state_ += Bits(kGolden << 32);
    z = (z ^ (z >> 30)) * Bits(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * Bits(0x94d049bb133111eb);
    z = z ^ (z >> 31);
    return from_bits((z >> 12) | bits_of(Vec(1.0))) - (1 - 0x1p-53);
  }

 private:
  Bits state_;
};

template <class Draw>
BELLMIX_INLINE void generate(std::uint64_t key, size_t n, double* out, Draw&& draw) {
  for (size_t i = 0; i < n; i += kLanes) {
    Uniforms uniforms(key, i);
    store_some(out + i, n - i, draw(uniforms));
  }
}

// Repeats propose(accepted), which returns candidates and sets their mask, and keeps each lane's first acceptance.
template <class Propose>
BELLMIX_INLINE Vec first_accepted(Propose&& propose) {
  Vec result(0.0);
  Mask done(false);
  for (std::uint64_t count = 0; count < kMaxProposals && !xsimd::all(done); ++count) {
    Mask accepted;
    const Vec candidate = propose(accepted);
    result = xsimd::select(done, result, candidate);
    done = done | accepted;
  }
  return result;
}

// A bivariate t has radius^2 = df (U^(-2 / df) - 1) and a uniform angle. At eta = 0 this is Box and Muller's method.
BELLMIX_INLINE Vec student_draw(Uniforms& uniforms, double eta) {
  const Vec exponential = -log_normal(uniforms.next());
  const Vec direction = sincos_turn(uniforms.next(), 1).cos;
  if (eta < 1e-150) return xsimd::sqrt(exponential + exponential) * direction;
  // With e = expm1(a / 2), expm1(a) = e (e + 2), whose root is taken in parts that overflow only if the draw does.
  const Vec e = xsimd::expm1(exponential * eta);
  return xsimd::sqrt(e / eta) * direction * xsimd::sqrt(e + 2.0);
}

void uniform_draws(std::uint64_t key, size_t n, double* out) {
  generate(key, n, out, [](Uniforms& uniforms) BELLMIX_LAMBDA { return uniforms.next(); });
}

void student_draws(std::uint64_t key, size_t n, double loc, double scale, double eta, double* out) {
  generate(key, n, out, [&](Uniforms& uniforms) BELLMIX_LAMBDA {
    return xsimd::fma(student_draw(uniforms, eta), Vec(scale), Vec(loc));
  });
}

// Marsaglia and Tsang's method. A shape below 1 is raised by 1, and the draw multiplied by U^(1 / shape).
void log_gamma_draws(std::uint64_t key, size_t n, double shape, double* out) {
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  const double c = 1 / __builtin_sqrt(9 * d);
  const double log_d = __builtin_log(d);
  generate(key, n, out, [&](Uniforms& uniforms) BELLMIX_LAMBDA {
    const Vec lowering = shape < 1 ? log_normal(uniforms.next()) / shape : Vec(0.0);
    return lowering + log_d + first_accepted([&](Mask& accepted) BELLMIX_LAMBDA {
             const Vec z = student_draw(uniforms, 0);
             const Vec y = c * z;
             const Vec log_v = 3.0 * xsimd::log1p(y);
             const Vec v_minus_one = y * (3.0 + y * (3.0 + y));
             accepted = log_normal(uniforms.next()) < 0.5 * z * z + d * (log_v - v_minus_one);
             return log_v;
           });
  });
}

// Rejection from a wrapped Cauchy law (Best and Fisher), in half angles so that no step cancels at large kappa.
// The proposal is tan(t / 2) = b tan(pi U), of density proportional to 1 / (b^2 + (1 - b^2) s) with s = sin^2(t / 2).
// Target over proposal is then proportional to c exp(1 - c) <= 1, with c = 2 kappa (s + b^2 / (1 - b^2)).
void von_mises_draws(std::uint64_t key, size_t n, double kappa, double* out) {
  const double root = __builtin_hypot(0.5, kappa);
  const double b = __builtin_sqrt(0.5 / (kappa + root));
  const double least = 0.5 + 0.25 / (kappa + root);  // c at s = 0
  generate(key, n, out, [&](Uniforms& uniforms) BELLMIX_LAMBDA {
    return 2.0 * xsimd::atan(first_accepted([&](Mask& accepted) BELLMIX_LAMBDA {
             const SinCos half = sincos_turn(uniforms.next() - 0.5, 2);
             const Vec tangent = b * half.sin / half.cos;
             const Vec square = tangent * tangent;
             const Vec c = least + 2.0 * (kappa * (square / (1.0 + square)));
             accepted = uniforms.next() < c * exp_normal(at_least(1.0 - c, -700));
             return tangent;
           }));
  });
}

}  // namespace
}  // namespace bellmix
