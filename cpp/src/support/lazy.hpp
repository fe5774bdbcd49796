#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "bellmix/runtime.hpp"

namespace bellmix {

// A value that the first thread to need it makes. A copy starts empty.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) {}
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() = default;

  // `make` returns the value.
  template <class Make>
  const T& get(const Make& make) const {
    if (const T* ready = ready_.load(std::memory_order_acquire)) return *ready;
    // A check for interrupts may take a lock, such as Python's, whose holder is waiting for this one.
    const InterruptScope no_interrupts([] {});
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = std::make_shared<const T>(make());
    ready_.store(value_.get(), std::memory_order_release);
    return *value_;
  }

  // No other thread may be using it.
  void reset() {
    ready_.store(nullptr, std::memory_order_relaxed);
    value_.reset();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const T> value_;  // shared, so that T may be incomplete where this is destroyed
  mutable std::atomic<const T*> ready_ = nullptr;
};

}  // namespace bellmix
