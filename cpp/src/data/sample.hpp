#pragma once

// Subsamples keyed by global row index, so that no partition of the rows changes them.

#include <cstdint>
#include <functional>
#include <vector>

#include "data/observations.hpp"
#include "support/lazy.hpp"

namespace bellmix {

struct SampleRequest {
  size_t size = 0;
  size_t total_rows = 0;
  std::uint64_t seed = 0;
  // Takes one row from each of `size` equal runs of rows, without a scan. Only for rows of equal weight.
  bool stratified = false;
  // Rows of lower priority are not offered, so that each part of the data sends little more than its share.
  double least_priority = 0;
  // With a model, rows are favoured by how far their log-density lies below `typical`, in units of `deviation`.
  double typical = 0;
  double deviation = 1;
  double labelled_importance = 1;  // beside that of other rows
};

// The rows that a part of the data offers for a sample.
struct Offer {
  struct Entry {
    size_t row;
    double weight;
    double importance;
    double priority;  // importance over a uniform draw
  };
  std::vector<Entry> entries;
  Layout layout;                // without the weights, which the entries hold
  std::vector<double> records;  // one for each entry

  // Appends the offer of later rows, and drops what a sample of `size` cannot need.
  void merge(const Offer& later, size_t size);
};

// Writes the log-density of each row under the model by which a sample favours rows.
struct Favouring {
  std::function<void(const Observations&, double*)> log_densities = {};
  double cycles_per_row = 0;
};

// `first_row` is the global index of the first of `rows`.
Offer offer_rows(const Observations& rows, size_t first_row, const SampleRequest& request, const Favouring& model);

// Priority sampling (Duffield, Lund and Thorup): the rows of highest priority, weighted so that sums are unbiased.
class Sample {
 public:
  Sample(const Offer& offer, const SampleRequest& request);

  // Some of the rows, each with a share of its weight.
  Sample subset(const std::vector<size_t>& rows, const std::vector<double>& shares) const;

  size_t size() const { return copies_.size(); }
  size_t width() const { return layout_[Channel::values]; }
  const double* column(size_t j) const { return cells_.data() + j * size(); }
  Observations unweighted() const { return {cells_.data(), size(), layout_}; }
  // What each row stands for.
  const std::vector<double>& weights() const { return weights_; }
  Observations rows() const;
  // One for the first of each set of equal rows, or less if its weight is slight, and zero for the others.
  const std::vector<double>& distinct_rows() const;
  double total_weight() const;
  void scale_to(double total);

 private:
  explicit Sample(const Layout& layout) : layout_(layout) {}

  Layout layout_;
  std::vector<double> cells_;  // the records, column after column
  std::vector<double> weights_;
  std::vector<double> copies_;
  Lazy<std::vector<double>> distinct_rows_;
};

}  // namespace bellmix
