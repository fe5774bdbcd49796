#include "data/groups.hpp"

#include <cmath>

#include "support/checkpoint.hpp"
#include "support/errors.hpp"

namespace bellmix {

std::vector<std::vector<size_t>> rows_by_group(const DataView& keys, size_t rows, std::string_view name) {
  if (keys.rows() != rows || keys.columns() != 1)
    fail(name, " must have one entry for each of the ", rows, " rows of X, but has ", keys.rows() * keys.columns());
  if (rows == 0) fail("X has no rows");
  std::vector<std::vector<size_t>> groups;
  for (size_t i = 0; i < rows; ++i) {
    if (i % 65'536 == 0) checkpoint();
    const double key = keys(i);
    if (!(key >= 0 && key < real(rows) && key == std::floor(key)))
      fail(name, " must hold whole numbers from 0, and under the number of rows, but row ", i, " has ", key);
    const auto group = static_cast<size_t>(key);
    if (group >= groups.size()) groups.resize(group + 1);
    groups[group].push_back(i);
  }
  return groups;
}

GroupRows::GroupRows(const DataView& x, const std::vector<size_t>& rows, FitOptions options)
    : x_(x), options_(std::move(options)) {
  const Observations all(x, options_.sample_weight, options_.labels);
  const size_t size = all.layout().record_size();
  records_.resize((rows.size() + 1) * size);
  for (size_t i = 0; i < rows.size(); ++i) all.write_record(rows[i], &records_[i * size]);
  const auto stride = static_cast<std::ptrdiff_t>(size * sizeof(double));
  x_ = x.is_table() ? DataView(records_.data(), rows.size(), x.columns(), stride, sizeof(double))
                    : DataView::sequence(records_.data(), rows.size(), stride);
  size_t next = x.columns();
  for (std::optional<DataView>* channel : {&options_.sample_weight, &options_.labels}) {
    if (*channel) *channel = DataView::sequence(&records_[next++], rows.size(), stride);
  }
}

}  // namespace bellmix
