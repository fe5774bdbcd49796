#include "support/elementwise.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {

Cells cells_of(const DataView& x, size_t first, size_t rows) {
  return {x.slice(first, rows).bytes(), x.row_stride(), x.column_stride(), rows, x.is_single_precision()};
}

void check_output_size(size_t given, size_t needed) {
  if (given != needed) fail("out has room for ", given, " values, but the result has ", needed);
}

void map_values(const DataView& x, std::span<double> out, double cycles_each,
                FunctionRef<void(const double*, size_t, double*)> function) {
  constexpr size_t kPiece = 6 * kBlockRows;
  if (x.columns() != 1) fail("expected one column of values, but got ", x.columns(), " columns");
  check_output_size(out.size(), x.rows());
  const bool in_place = !x.is_single_precision() && x.row_stride() == sizeof(double) &&
                        reinterpret_cast<std::uintptr_t>(x.bytes()) % alignof(double) == 0;
  // Long runs keep threads off each other's pages of a fresh output array.
  const size_t run = kPiece * std::clamp<size_t>(x.rows() / (16 * kPiece), 1, 256);
  parallel_for(divide_up(x.rows(), run), cycles_each * real(x.rows()), [&](size_t task) {
    alignas(64) std::array<double, kPiece> copy;
    for (size_t first = task * run; first < std::min(x.rows(), (task + 1) * run); first += kPiece) {
      const size_t count = std::min(kPiece, x.rows() - first);
      const Cells cells = cells_of(x, first, count);
      const size_t column = 0;
      const double scale = 1;
      if (!in_place) kernels().gather(cells, &column, &scale, 1, round_up(count, kRowMultiple), copy.data());
      function(in_place ? reinterpret_cast<const double*>(cells.data) : copy.data(), count, &out[first]);
    }
  });
}

}  // namespace bellmix
