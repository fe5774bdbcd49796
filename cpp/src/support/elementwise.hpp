#pragma once

#include <span>
#include <string_view>

#include "bellmix/data.hpp"
#include "kernels/kernels.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Rows [first, first + rows) of x, as the kernels take them.
Cells cells_of(const DataView& x, size_t first, size_t rows);

void check_output_size(size_t given, size_t needed);

// Applies function(values, count, results) to the one column of x, in parallel pieces.
void map_values(const DataView& x, std::span<double> out, double cycles_each,
                FunctionRef<void(const double*, size_t, double*)> function);

}  // namespace bellmix
