#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/sample.hpp"
#include "data/summary.hpp"
#include "data/weights.hpp"

namespace bellmix {

// Refuses bad weights and infinities. `names` may be empty.
void check_values(const Summary::Counts& counts, bool is_table, const std::vector<std::string>& names);

// What is known of data that were checked for fitting: a summary of all rows, and a few of the rows.
class Overview {
 public:
  bool is_table() const { return is_table_; }
  size_t width() const { return summary_.columns.size(); }
  size_t usable_rows() const { return summary_.counts.usable_rows; }
  const Summary::Counts& counts() const { return summary_.counts; }
  const WeightReading& weights() const { return weights_; }
  double n_samples() const { return weights_.n_samples; }
  double evidence() const { return weights_.evidence; }
  // What turns a log-likelihood of the source's rows into the one that is reported.
  double reported_share() const { return n_samples() / evidence(); }
  const ColumnRange& range(size_t column) const { return summary_.columns[column]; }
  void check_count(size_t components) const;
  const std::vector<std::string>& names() const { return names_; }
  // "column 2", or "column 2 ('speed')".
  std::string describe(size_t column) const;

  // A small fixed sample, from which the scales of the columns are judged.
  const Sample& glance() const { return *glance_; }

 protected:
  // `names` may be empty. A subclass must then set the glance, until when the weights count as survey weights.
  Overview(Summary summary, bool is_table, std::vector<std::string> names);
  void set_glance(Sample glance, std::optional<WeightType> type);

 private:
  Summary summary_;
  bool is_table_;
  std::vector<std::string> names_;
  WeightReading weights_;
  std::optional<Sample> glance_;
};

}  // namespace bellmix
