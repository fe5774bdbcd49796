// A libFuzzer target for the model loader. docs/architecture.md has the commands.

#include <cstdint>

#include "../loader_check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bellmix::loads_and_works({reinterpret_cast<const char*>(data), size});
  return 0;
}
