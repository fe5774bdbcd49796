#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "bellmix/errors.hpp"

namespace bellmix {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream message;
  message.precision(10);
  (message << ... << parts);
  return message.str();
}

// For a call that is at fault.
template <class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fail(const Parts&... parts) {
  throw std::invalid_argument(joined(parts...));
}

// For a valid call that float64 cannot carry out.
template <class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fail_numerically(const Parts&... parts) {
  throw NumericalError(joined(parts...));
}

template <class Names>
std::string quoted_list(const Names& names) {
  std::string text;
  for (const auto& name : names) text.append(text.empty() ? "'" : ", '").append(name).append("'");
  return text;
}

}  // namespace bellmix
