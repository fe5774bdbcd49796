#pragma once

#include "bellmix/fit.hpp"

namespace bellmix {

// Refuses whatever can be refused without reading a row.
void check_request(const FitOptions& options, std::size_t width, std::size_t components);

}  // namespace bellmix
