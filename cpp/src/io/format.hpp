#pragma once

#include <string_view>

namespace bellmix {

constexpr std::string_view kFormatName = "bellmix";
// Every later version must still read this one. tests/fixtures holds a sample of each.
constexpr int kFormatVersion = 1;

}  // namespace bellmix
