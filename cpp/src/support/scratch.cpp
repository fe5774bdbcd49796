#include "support/scratch.hpp"

#include <array>
#include <utility>

namespace bellmix {
namespace {

constexpr std::size_t kLargestKept = std::size_t{1} << 20;  // 8 MB

// A stack, since scratch memory is scoped.
struct Pool {
  std::array<Scratch::Buffer, 12> buffers;
  std::size_t depth = 0;
};

thread_local Pool thread_pool;

}  // namespace

Scratch::Scratch(std::size_t count) {
  Pool& pool = thread_pool;
  if (pool.depth < pool.buffers.size()) std::swap(buffer_, pool.buffers[pool.depth]);
  if (buffer_.capacity < count) {
    buffer_.values.reset(static_cast<double*>(::operator new(count * sizeof(double), kAlignment)));
    buffer_.capacity = count;
  }
  ++pool.depth;
}

Scratch::~Scratch() {
  Pool& pool = thread_pool;
  --pool.depth;
  if (pool.depth < pool.buffers.size() && buffer_.capacity <= kLargestKept)
    std::swap(buffer_, pool.buffers[pool.depth]);
}

}  // namespace bellmix
