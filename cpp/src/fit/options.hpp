#pragma once

#include <span>

#include "bellmix/options.hpp"

namespace bellmix {

// The numbers in its location and scale.
std::size_t size_of_component(const FitOptions& options, std::size_t width);

// Refuses whatever can be refused without reading a row.
void check_request(const FitOptions& options, std::size_t width, std::size_t components);

// Leaves out what the options' family does not take, if another of these does. The data have this shape.
void drop_foreign_options(FitOptions& options, std::span<const std::string> families, std::size_t width, bool is_table);

}  // namespace bellmix
