// Chooses the kernels of the widest instruction set that the CPU has, or the one that BELLMIX_SIMD names.

#include <cstdlib>
#include <string>
#include <vector>

#include "bellmix/runtime.hpp"
#include "bellmix/version.hpp"
#include "kernels/kernels.hpp"
#include "support/errors.hpp"
#include "support/team.hpp"

namespace bellmix {
namespace levels {
extern const Kernels baseline, avx2, avx512, neon;
}  // namespace levels

namespace {

// Narrowest first.
std::vector<const Kernels*> available_levels() {
#if defined(__x86_64__)
  // Each level needs every extension that CMakeLists.txt compiles it with.
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl");
  std::vector<const Kernels*> found = {&levels::baseline};
  if (avx2) found.push_back(&levels::avx2);
  if (avx2 && avx512) found.push_back(&levels::avx512);
  return found;
#else
  return {&levels::neon};
#endif
}

std::vector<std::string> available_names() {
  std::vector<std::string> names;
  for (const Kernels* level : available_levels()) names.emplace_back(level->name);
  return names;
}

const Kernels& choose_level() {
  const char* wanted = std::getenv("BELLMIX_SIMD");  // NOLINT(concurrency-mt-unsafe): read once
  if (wanted == nullptr || *wanted == '\0') return *available_levels().back();
  for (const Kernels* level : available_levels()) {
    if (std::string(level->name) == wanted) return *level;
  }
  fail("BELLMIX_SIMD is '", wanted, "', but this CPU offers ", quoted_list(available_names()));
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_level();
  return chosen;
}

BuildInfo build_info() { return {kernels().name, available_names(), thread_count(), has_openmp(), BELLMIX_VERSION}; }

}  // namespace bellmix
