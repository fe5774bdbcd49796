#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bellmix {

struct BuildInfo {
  std::string simd;  ///< The instruction set in use. The variable BELLMIX_SIMD picks another.
  std::vector<std::string> simd_available;
  int threads;  ///< As set by a ThreadScope, or else by OpenMP. No result depends on it.
  bool openmp;  ///< False in a serial build.
  std::string version;
};

/// Throws std::invalid_argument if BELLMIX_SIMD names an instruction set that this CPU lacks.
BuildInfo build_info();

/// While one of these lives, calls on this thread use at most `threads`, which must be at least 1. Other threads of the
/// program, and its own OpenMP regions, are not affected.
class ThreadScope {
 public:
  /// No value changes nothing.
  explicit ThreadScope(std::optional<int> threads);
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  int outer_;
};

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
