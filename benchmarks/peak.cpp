// Prints the seconds of one floating-point operation at the machine's peak on all threads, and a check value of 0.

#include <algorithm>
#include <chrono>
#include <cstdio>

#ifdef __AVX512F__
constexpr int kLanes = 8;
#elif defined(__AVX__)
constexpr int kLanes = 4;
#else
constexpr int kLanes = 2;
#endif
using Vector = double __attribute__((vector_size(8 * kLanes)));

int main(int argc, char** /*argv*/) {
  constexpr int kChains = 12;
  constexpr long kRounds = 20'000'000;
  double best = 1;
  for (int repeat = 0; repeat < 20; ++repeat) {
    double operations = 0;
    const auto start = std::chrono::steady_clock::now();
#pragma omp parallel reduction(+ : operations)
    {
      Vector chains[kChains];
      for (int i = 0; i < kChains; ++i) chains[i] = Vector{} + (i + argc);
      const Vector factor = Vector{} + 0.5 / argc;
      for (long round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
        for (Vector& chain : chains) chain = chain * factor + factor;
      }
      for (const Vector& chain : chains) operations += chain[0] > 0 ? 2.0 * kLanes * kRounds : 0;
    }
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / operations);
  }
  std::printf("%.9g 0\n", best);
}
