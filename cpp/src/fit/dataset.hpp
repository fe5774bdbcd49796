#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "em/source.hpp"

namespace bellmix {

// Refuses bad weights and infinities. `names` may be empty.
void check_values(const Summary::Counts& counts, bool is_table, const std::vector<std::string>& names);

// Data that were checked for fitting, with what every fit of them shares.
class Dataset {
 public:
  // Scales the source's weights to sum to n_samples(). `names` may be empty.
  Dataset(Source& source, bool is_table, std::vector<std::string> names);

  const Source& source() const { return source_; }
  bool is_table() const { return is_table_; }
  size_t width() const { return summary_.columns.size(); }
  size_t usable_rows() const { return summary_.counts.usable_rows; }
  const Summary::Counts& counts() const { return summary_.counts; }
  double n_samples() const { return n_samples_; }
  const ColumnRange& range(size_t column) const { return summary_.columns[column]; }
  void check_count(size_t components) const;
  const std::vector<std::string>& names() const { return names_; }
  // "column 2", or "column 2 ('speed')".
  std::string describe(size_t column) const;

  // A small fixed sample, from which the scales of the columns are judged.
  const Sample& glance() const { return glance_; }
  Sample sample(size_t size, std::uint64_t seed) const;
  // Favours the rows that `model` explains worst. `plain` is a sample that shows what is typical.
  Sample sample_surprises(size_t size, std::uint64_t seed, const Model& model, const Sample& plain) const;

 private:
  double least_priority(size_t size) const;
  Sample check_and_glance(Source& source);

  const Source& source_;
  bool is_table_;
  std::vector<std::string> names_;
  Summary summary_;
  double n_samples_ = 0;
  Sample glance_;
};

}  // namespace bellmix
