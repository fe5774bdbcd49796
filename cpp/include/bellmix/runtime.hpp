#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bellmix {

struct BuildInfo {
  std::string simd;  ///< The instruction set in use. The variable BELLMIX_SIMD picks another.
  std::vector<std::string> simd_available;
  int threads;  ///< As set by OMP_NUM_THREADS or omp_set_num_threads. No result depends on it.
  bool openmp;  ///< False in a serial build.
};

BuildInfo build_info();

/// While one of these lives, long calls on this thread run `check` about 20 times a second.
/// An exception from it stops the call.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> check);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  /// Runs this thread's check, if it has one and it is due.
  static void poll();

 private:
  std::function<void()> check_;
  InterruptScope* outer_;
  double due_ = 0;
};

}  // namespace bellmix
