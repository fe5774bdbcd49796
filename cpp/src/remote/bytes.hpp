#pragma once

// Plain values as bytes, for processes that run the same build.

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/errors.hpp"

namespace bellmix {

class ByteWriter {
 public:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  ByteWriter& put(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  template <class Range>
  ByteWriter& put_all(const Range& values) {
    put(values.size());
    bytes_.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
    return *this;
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T get() {
    T value;
    std::memcpy(static_cast<void*>(&value), take(1, sizeof value), sizeof value);
    return value;
  }

  template <class Container>
  Container get_all() {
    constexpr size_t kEach = sizeof(typename Container::value_type);
    const auto count = get<size_t>();
    const char* from = take(count, kEach);
    Container values;
    values.resize(count);
    if (count > 0) std::memcpy(static_cast<void*>(values.data()), from, count * kEach);
    return values;
  }

 private:
  const char* take(size_t count, size_t each) {
    if (count > bytes_.size() / each) fail("a message between partitions is cut short");
    const char* start = bytes_.data();
    bytes_.remove_prefix(count * each);
    return start;
  }

  std::string_view bytes_;
};

}  // namespace bellmix
