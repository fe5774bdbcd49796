#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace bellmix {

// Throws std::invalid_argument with the parts joined.
template <class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fail(const Parts&... parts) {
  std::ostringstream message;
  message.precision(10);
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class Names>
std::string quoted_list(const Names& names) {
  std::string text;
  for (const auto& name : names) text.append(text.empty() ? "'" : ", '").append(name).append("'");
  return text;
}

}  // namespace bellmix
