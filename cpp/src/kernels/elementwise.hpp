#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bellmix/data.hpp"
#include "kernels/kernels.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Rows [first, first + rows) of x, as the kernels take them.
Cells cells_of(const DataView& x, size_t first, size_t rows);

void check_output_size(size_t given, size_t needed);

// The rows of a call, copied if writing its results could change them before they are read.
class Input {
 public:
  // Results may take the very place of their values if `is_elementwise`.
  Input(const DataView& x, std::span<const std::byte> out, bool is_elementwise = false);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const DataView& operator*() const { return view_; }
  const DataView* operator->() const { return &view_; }

 private:
  std::vector<double> copy_;
  DataView view_;
};

// Applies function(values, count, results) to the one column of x, in parallel pieces. `out` may overlap x.
void map_values(const DataView& x, std::span<double> out, double cycles_each,
                FunctionRef<void(const double*, size_t, double*)> function);

}  // namespace bellmix
