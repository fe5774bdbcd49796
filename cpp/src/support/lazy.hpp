#pragma once

#include <atomic>
#include <memory>

#include "support/parallel.hpp"

namespace bellmix {

// A value that is made when it is first needed. A copy starts empty.
//
// Threads of one team wait for the one that makes it. Any other makes its own, and the first to finish is kept: a
// waiter could hold a lock, such as Python's, that the maker needs to check for an interrupt.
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
    const Claim claim(maker_);
    if (ready_ == nullptr) {
      std::shared_ptr<const T> made = std::make_shared<const T>(make());
      if (const T* none = nullptr; ready_.compare_exchange_strong(none, made.get())) value_ = std::move(made);
    }
    return *ready_;
  }

  // No other thread may be using it.
  void reset() {
    ready_.store(nullptr, std::memory_order_relaxed);
    value_.reset();
  }

 private:
  // While one lives, no other thread of its team gets one.
  class Claim {
   public:
    explicit Claim(std::atomic<const void*>& maker) : maker_(maker) {
      const void* team = current_team();
      if (team != nullptr) wait_until([&] { return maker_ != team && maker_.exchange(team) != team; });
    }
    ~Claim() {
      const void* team = current_team();
      maker_.compare_exchange_strong(team, nullptr);
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    std::atomic<const void*>& maker_;
  };

  mutable std::atomic<const void*> maker_ = nullptr;  // the team
  mutable std::shared_ptr<const T> value_;            // shared, so that T may be incomplete where this is destroyed
  mutable std::atomic<const T*> ready_ = nullptr;
};

}  // namespace bellmix
