#pragma once

#include <optional>

#include "bellmix/options.hpp"
#include "data/tally.hpp"
#include "em/dataset.hpp"

namespace bellmix {

// The checked rows of a source or, if it repeats a few rows many times, their counts.
class RowsToFit {
 public:
  // Counts are used only if they leave a row for each of so many components.
  RowsToFit(Source& source, const FitOptions& options, size_t components) {
    data_.emplace(source, source.is_table(), options.columns, options.weight_type);
    if (source.rows() != nullptr) counts_ = RowCounts::of(*data_, *source.rows(), components);
    if (counts_)
      data_.emplace(counted_.emplace(counts_->rows()), source.is_table(), options.columns, WeightType::counts);
  }
  RowsToFit(const RowsToFit&) = delete;
  RowsToFit& operator=(const RowsToFit&) = delete;

  const Dataset& data() const { return *data_; }

 private:
  std::optional<RowCounts> counts_;
  std::optional<MemorySource> counted_;
  std::optional<Dataset> data_;
};

}  // namespace bellmix
