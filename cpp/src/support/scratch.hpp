#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace bellmix {

// Uninitialised working memory, aligned for the kernels. Each thread keeps its small buffers for reuse, so that an
// iteration allocates nothing.
class Scratch {
 public:
  explicit Scratch(std::size_t count);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  double* data() const { return buffer_.values.get(); }
  double& operator[](std::size_t i) const { return buffer_.values.get()[i]; }

  static constexpr std::align_val_t kAlignment{64};
  struct Release {
    void operator()(double* values) const { ::operator delete(values, kAlignment); }
  };
  struct Buffer {
    std::unique_ptr<double, Release> values;
    std::size_t capacity = 0;
  };

 private:
  Buffer buffer_;
};

}  // namespace bellmix
