#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "bellmix/data.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// What may be known of a row. Only the code that uses a channel names it.
enum class Channel : std::uint8_t { values, weights, labels };
constexpr size_t kChannels = 3;

// The columns of each channel, or 0 where it is absent. A record is one row of them all, in this order.
struct Layout {
  std::array<size_t, kChannels> widths = {};

  size_t operator[](Channel channel) const { return widths[static_cast<size_t>(channel)]; }
  size_t record_size() const;
};

// Views of some rows in every channel that they have.
class Observations {
 public:
  // Throws unless each channel has an entry for each row.
  explicit Observations(const DataView& values, const std::optional<DataView>& weights = std::nullopt,
                        const std::optional<DataView>& labels = std::nullopt);
  // Of records that are stored column after column.
  Observations(const double* cells, size_t rows, const Layout& layout);

  size_t size() const { return values().rows(); }
  const std::optional<DataView>& operator[](Channel channel) const { return channels_[static_cast<size_t>(channel)]; }
  const DataView& values() const { return *(*this)[Channel::values]; }
  Layout layout() const;

  Observations slice(size_t first, size_t count) const;
  Observations with(Channel channel, const std::optional<DataView>& view) const;
  void write_record(size_t row, double* record) const;
  // Copies some rows into `records`, and returns a view of those.
  Observations gathered(std::span<const std::uint32_t> rows, double* records) const;

  // Every weight is multiplied by the factor, which spares a copy of them.
  void scale_weights(double factor) { weight_scale_ = factor; }
  bool is_weighted() const { return (*this)[Channel::weights].has_value(); }
  double weight(size_t row) const { return is_weighted() ? (*(*this)[Channel::weights])(row)*weight_scale_ : 1; }
  bool has_labels() const { return (*this)[Channel::labels].has_value(); }
  // The row's known component. The labels must have been checked.
  std::optional<size_t> label(size_t row) const {
    const double value = has_labels() ? (*(*this)[Channel::labels])(row) : -1;
    return value >= 0 ? std::optional(static_cast<size_t>(value)) : std::nullopt;
  }
  // Fills the weights of one block: those of the rows, and zeros for the padding. Returns null if they are all one.
  const double* load_weights(size_t first, size_t count, double* buffer) const;

 private:
  std::array<std::optional<DataView>, kChannels> channels_;
  double weight_scale_ = 1;
};

}  // namespace bellmix
