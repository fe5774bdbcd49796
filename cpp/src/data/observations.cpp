#include "data/observations.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {

size_t Layout::record_size() const { return std::reduce(widths.begin(), widths.end()); }

Observations::Observations(const DataView& values, const std::optional<DataView>& weights,
                           const std::optional<DataView>& labels)
    : channels_{values, weights, labels} {
  const auto check = [&](const char* name, const std::optional<DataView>& view) {
    if (!view || (view->rows() == values.rows() && view->columns() == 1)) return;
    fail(name, " must have one entry for each of the ", values.rows(), " rows of X, but has ",
         view->rows() * view->columns());
  };
  check("sample_weight", weights);
  check("labels", labels);
}

Observations::Observations(const double* cells, size_t rows, const Layout& layout) {
  for (size_t i = 0; i < kChannels; cells += layout.widths[i++] * rows) {
    if (layout.widths[i] == 0) continue;
    channels_[i].emplace(cells, rows, layout.widths[i], sizeof(double),
                         static_cast<std::ptrdiff_t>(rows * sizeof(double)));
  }
}

Layout Observations::layout() const {
  Layout layout;
  for (size_t i = 0; i < kChannels; ++i) layout.widths[i] = channels_[i] ? channels_[i]->columns() : 0;
  return layout;
}

Observations Observations::slice(size_t first, size_t count) const {
  Observations part = *this;
  for (std::optional<DataView>& channel : part.channels_) {
    if (channel) channel = channel->slice(first, count);
  }
  return part;
}

Observations Observations::with(Channel channel, const std::optional<DataView>& view) const {
  Observations changed = *this;
  changed.channels_[static_cast<size_t>(channel)] = view;
  return changed;
}

void Observations::write_record(size_t row, double* record) const {
  for (const std::optional<DataView>& channel : channels_) {
    for (size_t j = 0; channel && j < channel->columns(); ++j) *record++ = (*channel)(row, j);
  }
}

Observations Observations::gathered(std::span<const std::uint32_t> rows, double* records) const {
  constexpr size_t kAhead = 6;
  Observations copy = *this;
  for (std::optional<DataView>& channel : copy.channels_) {
    if (!channel) continue;
    const DataView from = *channel;
    const size_t width = from.columns();
    const bool is_packed = from.column_stride() == sizeof(double) && !from.is_single_precision();
    for (size_t i = 0; i < rows.size(); ++i) {
      const char* later = from.slice(rows[std::min(i + kAhead, rows.size() - 1)], 1).bytes();
      for (size_t j = 0; is_packed && j < std::min<size_t>(width, 64); j += 8)
        __builtin_prefetch(later + j * sizeof(double));
      if (is_packed && width > 4) {
        std::memcpy(records + i * width, from.slice(rows[i], 1).bytes(), width * sizeof(double));
      } else {
        for (size_t j = 0; j < width; ++j) records[i * width + j] = from(rows[i], j);
      }
    }
    channel.emplace(records, rows.size(), width);
    records += rows.size() * width;
  }
  return copy;
}

const double* Observations::load_weights(size_t first, size_t count, double* buffer) const {
  const size_t padded = round_up(count, kRowMultiple);
  if (const std::optional<DataView>& weights = (*this)[Channel::weights]) {
    const size_t column = 0;
    kernels().gather(cells_of(*weights, first, count), &column, &weight_scale_, 1, padded, buffer);
  } else if (count == padded) {
    return nullptr;
  } else {
    std::fill_n(buffer, count, 1.0);
  }
  std::fill(buffer + count, buffer + padded, 0.0);
  return buffer;
}

}  // namespace bellmix
