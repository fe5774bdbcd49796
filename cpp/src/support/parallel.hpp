#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace bellmix {

// A reference to a callable, which never allocates.
template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : target_(static_cast<const void*>(std::addressof(callable))),
        call_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
        }) {}
  Result operator()(Arguments... arguments) const { return call_(target_, std::forward<Arguments>(arguments)...); }

 private:
  const void* target_;
  Result (*call_)(const void*, Arguments...);
};

int thread_count();
bool has_openmp();

// While an active one lives, this thread starts no others.
class SerialScope {
 public:
  explicit SerialScope(bool active);
  ~SerialScope();
  SerialScope(const SerialScope&) = delete;
  SerialScope& operator=(const SerialScope&) = delete;

 private:
  bool outer_;
};

// Runs task(0) to task(count - 1), on several threads if `cycles`, a rough total cost, repays them. A nested call gets
// the threads that the outer one leaves idle. The first exception stops the rest and reaches the caller, and so does an
// interrupt.
void parallel_for(std::size_t count, double cycles, FunctionRef<void(std::size_t)> task);

// The same for many small items, which task(first, end) takes a few hundred at a time.
void parallel_ranges(std::size_t count, double cycles_each, FunctionRef<void(std::size_t, std::size_t)> task);

// Sets `total` to the sum of what add(chunk, sums) adds to zeroed sums. Chunks are merged in order as they finish, so
// the thread count changes no bit, and only a few are held at once.
void parallel_sum(std::size_t chunks, double cycles, std::span<double> total,
                  FunctionRef<void(std::size_t, double*)> add);

}  // namespace bellmix
