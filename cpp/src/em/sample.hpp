#pragma once

// Subsamples keyed by global row index, so that no partition of the rows changes them.

#include <cstdint>
#include <vector>

#include "em/pass.hpp"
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
  std::vector<double> cells;  // row-major

  // Appends the offer of later rows, and drops what a sample of `size` cannot need.
  void merge(const Offer& later, size_t size, size_t width);
};

// `first_row` is the global index of the first of `rows`. `model` may be null.
Offer offer_rows(const Rows& rows, size_t first_row, const SampleRequest& request, const Model* model);

// Priority sampling (Duffield, Lund and Thorup): the rows of highest priority, weighted so that sums are unbiased.
class Sample {
 public:
  Sample(const Offer& offer, const SampleRequest& request, size_t width);

  // Some of the rows, each with a share of its weight.
  Sample subset(const std::vector<size_t>& rows, const std::vector<double>& shares) const;

  size_t size() const { return copies_.size(); }
  size_t width() const { return width_; }
  const double* column(size_t j) const { return cells_.data() + j * size(); }
  DataView values() const;
  // What each row stands for, scaled to sum to the copies drawn.
  const std::vector<double>& weights() const { return weights_; }
  Rows rows() const;
  // One for the first of each set of equal rows, or less if its weight is slight, and zero for the others.
  const std::vector<double>& distinct_rows() const;
  double total_copies() const;

 private:
  explicit Sample(size_t width) : width_(width) {}

  size_t width_;
  std::vector<double> cells_;  // column-major
  std::vector<double> weights_;
  std::vector<double> copies_;
  Lazy<std::vector<double>> distinct_rows_;
};

}  // namespace bellmix
