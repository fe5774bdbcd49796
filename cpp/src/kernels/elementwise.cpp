#include "kernels/elementwise.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

bool overlaps(const DataView& x, std::span<const std::byte> out) {
  if (x.rows() == 0 || x.columns() == 0 || out.empty()) return false;
  auto first = reinterpret_cast<std::intptr_t>(x.bytes());
  auto end = first + static_cast<std::intptr_t>(x.is_single_precision() ? sizeof(float) : sizeof(double));
  for (const std::ptrdiff_t reach : {static_cast<std::ptrdiff_t>(x.rows() - 1) * x.row_stride(),
                                     static_cast<std::ptrdiff_t>(x.columns() - 1) * x.column_stride()}) {
    (reach < 0 ? first : end) += reach;
  }
  const auto start = reinterpret_cast<std::intptr_t>(out.data());
  return first < start + std::ssize(out) && start < end;
}

bool is_packed(const DataView& x) { return !x.is_single_precision() && x.row_stride() == sizeof(double); }

}  // namespace

Input::Input(const DataView& x, std::span<const std::byte> out, bool is_elementwise) : view_(x) {
  const bool same_place = is_packed(x) && static_cast<const void*>(x.bytes()) == out.data();
  if (!overlaps(x, out) || (is_elementwise && same_place)) return;
  copy_.reserve(x.rows() * x.columns());
  for (size_t i = 0; i < x.rows(); ++i) {
    for (size_t j = 0; j < x.columns(); ++j) copy_.push_back(x(i, j));
  }
  view_ = x.is_table() ? DataView(copy_.data(), x.rows(), x.columns()) : DataView(copy_);
}

Cells cells_of(const DataView& x, size_t first, size_t rows) {
  return {x.slice(first, rows).bytes(), x.row_stride(), x.column_stride(), rows, x.is_single_precision()};
}

void check_output_size(size_t given, size_t needed) {
  if (given != needed) fail("out has room for ", given, " values, but the result has ", needed);
}

void map_values(const DataView& given, std::span<double> out, double cycles_each,
                FunctionRef<void(const double*, size_t, double*)> function) {
  constexpr size_t kPiece = 6 * kBlockRows;
  const Input input(given, std::as_bytes(out), true);
  const DataView& x = *input;
  if (x.columns() != 1) fail("expected one column of values, but got ", x.columns(), " columns");
  check_output_size(out.size(), x.rows());
  const bool in_place = is_packed(x) && reinterpret_cast<std::uintptr_t>(x.bytes()) % alignof(double) == 0 &&
                        !overlaps(x, std::as_bytes(out));
  // Long runs keep threads off each other's pages of a fresh output array.
  const size_t run = kPiece * std::clamp<size_t>(x.rows() / (16 * kPiece), 1, 256);
  parallel_for(divide_up(x.rows(), run), cycles_each * real(x.rows()), [&](size_t task) {
    alignas(64) std::array<double, kPiece> copy;
    for (size_t first = task * run; first < std::min(x.rows(), (task + 1) * run); first += kPiece) {
      if (cycles_each > 50 && first > task * run) checkpoint();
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
