#pragma once

#include <string_view>

namespace bellmix {

constexpr std::string_view kFormatName = "bellmix";
// Every later version must still read this one. tests/fixtures holds a sample of each.
constexpr int kFormatVersion = 2;
// Version 2 added loadings. A model without any is written as version 1, which older readers open too.
constexpr int kVersionWithoutLoadings = 1;

}  // namespace bellmix
