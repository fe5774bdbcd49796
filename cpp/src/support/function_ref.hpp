#pragma once

#include <memory>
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

}  // namespace bellmix
