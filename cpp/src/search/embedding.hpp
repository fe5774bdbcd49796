#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/sample.hpp"
#include "em/specification.hpp"
#include "kernels/kernels.hpp"
#include "search/policy.hpp"

namespace bellmix {

// Sampled rows as points without units, in which starts measure distance. Far values are drawn in, gaps lie at the
// centre, and an angle is a point on a circle.
class Embedding {
 public:
  Embedding(const Sample& sample, const Specification& specification, Metric metric);
  // Some rows of another embedding.
  Embedding(const Embedding& all, std::span<const size_t> rows, std::vector<double> weights, bool whiten);

  size_t size() const { return weights_.size(); }
  size_t width() const { return width_; }
  // Of the space that the points fill, where an angle counts once.
  size_t dimension() const { return dimension_; }
  const std::vector<double>& weights() const { return weights_; }
  double cell(size_t row, size_t j) const { return cells_[offset(row) + j * kBlockRows]; }
  // Of the block that starts at this row.
  const double* block(size_t first) const { return &cells_[offset(first)]; }
  size_t padded_rows(size_t first) const { return round_up(std::min(kBlockRows, size() - first), kRowMultiple); }
  std::vector<double> point(size_t row) const;
  std::vector<double> mean() const;
  // `out` has room for size() rounded up to whole blocks.
  void squared_distances(const double* centre, double* out) const;
  // Gives each row the index of the nearest centre, and returns how many rows that changed.
  size_t assign(const std::vector<double>& centres, std::vector<int>& labels) const;
  // Moves each centre to the mean of its rows.
  void move_to_means(const std::vector<int>& labels, std::vector<double>& centres) const;

 private:
  void allocate(size_t width);
  double& cell(size_t row, size_t j) { return cells_[offset(row) + j * kBlockRows]; }
  size_t offset(size_t row) const { return row / kBlockRows * kBlockRows * width_ + row % kBlockRows; }
  // Fills the columns from `at` on, and returns the next.
  size_t place(const Sample& sample, const Group& group, Metric metric, Range rows, size_t at);
  void place_on_sphere(const Sample& sample);
  void whiten();

  size_t width_ = 0;
  size_t dimension_;
  std::vector<double> weights_;
  std::vector<double> cells_;  // block after block
  std::vector<double> ones_;
};

}  // namespace bellmix
