#pragma once

#include <cstddef>
#include <cstdint>

namespace bellmix {

// A SplitMix64 stream. Work is seeded by its index through `branch`, never by the thread that runs it.
class Stream {
 public:
  explicit Stream(std::uint64_t seed) : state_(mix(seed + kGolden)) {}

  Stream branch(std::uint64_t index) const { return Stream(state_ ^ mix(index + 2 * kGolden)); }
  // The key with which a draw kernel starts at this stream's draw number `skipped`.
  std::uint64_t key(std::uint64_t skipped = 0) const { return state_ + skipped * kGolden; }

  std::uint64_t next() { return mix(state_ += kGolden); }
  // In (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  std::size_t below(std::size_t bound) { return next() % bound; }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace bellmix
