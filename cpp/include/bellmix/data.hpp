#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <ranges>
#include <type_traits>

namespace bellmix {

template <class T>
concept Real = std::same_as<T, double> || std::same_as<T, float>;

/// A view of the caller's numbers, one observation a row. It copies nothing, so the numbers must outlive it.
/// NaN marks a missing cell.
///
/// A sequence of values is univariate. A table is multivariate, even if it has one column.
class DataView {
 public:
  /// A sequence, such as a std::vector<double>.
  template <std::ranges::contiguous_range Values>
    requires Real<std::ranges::range_value_t<Values>>
  DataView(const Values& values)  // NOLINT(google-explicit-constructor): containers are data
      : DataView(sequence(std::ranges::data(values), std::ranges::size(values))) {}

  /// A view of a temporary container would dangle.
  template <std::ranges::contiguous_range Values>
    requires(Real<std::ranges::range_value_t<Values>> && !std::ranges::borrowed_range<Values>)
  DataView(const Values&& temporary) = delete;

  /// A table stored row after row.
  template <Real T>
  DataView(const T* cells, std::size_t rows, std::size_t columns)
      : DataView(cells, rows, columns, static_cast<std::ptrdiff_t>(columns * sizeof(T)), sizeof(T)) {}

  /// A table in any layout. Strides are in bytes, and may be negative.
  template <Real T>
  DataView(const T* cells, std::size_t rows, std::size_t columns, std::ptrdiff_t row_stride,
           std::ptrdiff_t column_stride)
      : bytes_(reinterpret_cast<const char*>(cells)),
        rows_(rows),
        columns_(columns),
        row_stride_(row_stride),
        column_stride_(column_stride),
        single_precision_(std::is_same_v<T, float>) {}

  /// A sequence whose values lie `stride` bytes apart.
  template <Real T>
  static DataView sequence(const T* values, std::size_t count, std::ptrdiff_t stride = sizeof(T)) {
    DataView view(values, count, 1, stride, sizeof(T));
    view.table_ = false;
    return view;
  }

  /// Rows [first, first + count), which must exist.
  DataView slice(std::size_t first, std::size_t count) const {
    DataView part = *this;
    part.bytes_ += static_cast<std::ptrdiff_t>(first) * row_stride_;
    part.rows_ = count;
    return part;
  }

  /// One cell. The indices are not checked.
  double operator()(std::size_t row, std::size_t column = 0) const {
    const char* cell =
        bytes_ + static_cast<std::ptrdiff_t>(row) * row_stride_ + static_cast<std::ptrdiff_t>(column) * column_stride_;
    const auto read = [cell](auto value) {
      std::memcpy(&value, cell, sizeof value);
      return static_cast<double>(value);
    };
    return single_precision_ ? read(0.0F) : read(0.0);
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  bool is_table() const { return table_; }
  bool is_single_precision() const { return single_precision_; }
  const char* bytes() const { return bytes_; }
  std::ptrdiff_t row_stride() const { return row_stride_; }
  std::ptrdiff_t column_stride() const { return column_stride_; }

 private:
  const char* bytes_;
  std::size_t rows_;
  std::size_t columns_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t column_stride_;
  bool single_precision_;
  bool table_ = true;
};

/// A DataView as a function's parameter. It also takes a temporary container, which lives until the call returns.
/// Never keep one.
class DataArgument : public DataView {
 public:
  using DataView::DataView;
  DataArgument(const DataView& view) : DataView(view) {}  // NOLINT(google-explicit-constructor)

  template <std::ranges::contiguous_range Values>
    requires(Real<std::ranges::range_value_t<Values>> && !std::ranges::borrowed_range<Values>)
  DataArgument(const Values&& temporary) : DataView(temporary) {}  // NOLINT(google-explicit-constructor)
};

}  // namespace bellmix
