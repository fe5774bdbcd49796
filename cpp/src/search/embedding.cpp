#include "search/embedding.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>

#include "data/block.hpp"
#include "linalg/triangles.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

using namespace policy::embedding;  // NOLINT(google-build-using-namespace)

double drawn_in(double z) {
  if (std::isnan(z)) return 0;
  return std::abs(z) <= kNear ? z : std::copysign(kNear + std::log1p(std::abs(z) - kNear), z);
}

}  // namespace

void Embedding::allocate(size_t width) {
  width_ = width;
  cells_.assign(round_up(size(), kBlockRows) * width, 0.0);
  ones_.assign(width, 1.0);
}

Embedding::Embedding(const Sample& sample, const Specification& specification, Metric metric)
    : dimension_(sample.width()), weights_(sample.weights()) {
  const std::vector<GroupPointer>& groups = specification.groups;
  size_t width = 0;
  for (const GroupPointer& group : groups)
    width += group->columns.size() * (group->family->geometry == Geometry::circle ? 2 : 1);
  allocate(width);
  if (groups.size() == 1 && groups[0]->family->geometry == Geometry::sphere) {
    place_on_sphere(sample);
  } else {
    parallel_ranges(size(), 8 * real(width), [&](size_t first, size_t end) {
      size_t at = 0;
      for (const GroupPointer& group : groups) at = place(sample, *group, metric, {first, end}, at);
    });
  }
  if (metric == Metric::whitened) whiten();
}

Embedding::Embedding(const Embedding& all, std::span<const size_t> rows, std::vector<double> weights, bool whiten)
    : dimension_(all.dimension_), weights_(std::move(weights)) {
  allocate(all.width_);
  for (size_t i = 0; i < rows.size(); ++i) {
    const double* from = &all.cells_[all.offset(rows[i])];
    double* to = &cells_[offset(i)];
    for (size_t j = 0; j < width_; ++j) to[j * kBlockRows] = from[j * kBlockRows];
  }
  if (whiten) this->whiten();
}

size_t Embedding::place(const Sample& sample, const Group& group, Metric metric, Range rows, size_t at) {
  const double widest = std::ranges::max(group.profiles, {}, &ColumnProfile::spread).spread;
  for (size_t j = 0; j < group.columns.size(); ++j, ++at) {
    const ColumnProfile& column = group.profiles[j];
    const double* values = sample.column(group.columns[j]);
    if (column.is_angle) {
      const double radians = 2 * kPi / column.turn.period;
      const double radius = std::max(kLeastRadius, 1 / (column.spread * radians));
      for (size_t i = rows.first; i < rows.end; ++i) {
        cell(i, at) = drawn_in(radius * (std::cos((values[i] - column.centre) * radians) - 1));
        cell(i, at + 1) = drawn_in(radius * std::sin((values[i] - column.centre) * radians));
      }
      ++at;
      continue;
    }
    double spread = group.is_spherical() && metric == Metric::spread ? widest : column.spread;
    if (metric == Metric::range) spread = std::max(spread, (column.high - column.low) / kNear);
    const double gain = metric == Metric::local ? std::min(spread / column.local_spread, kMostLocalGain) : 1;
    for (size_t i = rows.first; i < rows.end; ++i) cell(i, at) = gain * drawn_in((values[i] - column.centre) / spread);
  }
  return at;
}

void Embedding::place_on_sphere(const Sample& sample) {
  const Columns all = first_indices(width_);
  for (size_t first = 0; first < size(); first += kBlockRows) {
    Block(sample.unweighted(), first, std::min(kBlockRows, size() - first)).load(all, ones_.data(), &cell(first, 0));
    kernels().unit_rows(width_, padded_rows(first), &cell(first, 0));
  }
}

void Embedding::whiten() {
  if (width_ > kMostWhitened) return;
  const size_t d = width_;
  const Kernels& kernel = kernels();
  const std::vector<double> mean = this->mean();
  std::vector<double> sums(1 + d + triangle(d), 0.0);
  const Scratch scratch((2 * d + 2) * kBlockRows);
  double* column = &scratch[(2 * d + 1) * kBlockRows];
  for (size_t first = 0; first < size(); first += kBlockRows) {
    for (size_t i = 0; i < kBlockRows; ++i) column[i] = first + i < size() ? weights_[first + i] : 0;
    kernel.full_moments(&cell(first, 0), d, padded_rows(first), mean.data(), column, column, sums.data(),
                        scratch.data());
  }
  for (size_t i = 1; i < sums.size(); ++i) sums[i] /= sums[0];
  const std::vector<double> floors(d, kWhiteningFloor);
  std::vector<double> factor(triangle(d));
  std::vector<double> whitener(triangle(d));
  floored_cholesky(&sums[1 + d], d, floors.data(), kWhiteningShare, factor.data());
  invert_triangle(factor.data(), d, whitener.data());
  for (size_t first = 0; first < size(); first += kBlockRows) {
    kernel.transform(&cell(first, 0), d, padded_rows(first), mean.data(), whitener.data(), scratch.data(),
                     &scratch[d * kBlockRows]);
    for (size_t j = 0; j < d; ++j) std::copy_n(&scratch[j * kBlockRows], padded_rows(first), &cell(first, j));
  }
}

std::vector<double> Embedding::point(size_t row) const {
  std::vector<double> values(width_);
  for (size_t j = 0; j < width_; ++j) values[j] = cell(row, j);
  return values;
}

std::vector<double> Embedding::mean() const {
  std::vector<double> sums(width_, 0.0);
  const double total = std::reduce(weights_.begin(), weights_.end());
  for (size_t first = 0; first < size(); first += kBlockRows) {
    for (size_t j = 0; j < width_; ++j) {
      sums[j] += kernels().dot(&cells_[offset(first) + j * kBlockRows], &weights_[first],
                               std::min(kBlockRows, size() - first)) /
                 total;
    }
  }
  return sums;
}

void Embedding::squared_distances(const double* centre, double* out) const {
  for (size_t first = 0; first < size(); first += kBlockRows) {
    kernels().diagonal_distances(&cells_[offset(first)], width_, padded_rows(first), centre, ones_.data(),
                                 {zero_column(), out + first, 0, 1});
  }
}

size_t Embedding::assign(const std::vector<double>& centres, std::vector<int>& labels) const {
  const size_t count = centres.size() / width_;
  std::vector<double> offsets(count);
  for (size_t k = 0; k < count; ++k)
    offsets[k] = -kernels().dot(&centres[k * width_], &centres[k * width_], width_) / 2;
  std::atomic<size_t> changed = 0;
  parallel_for(divide_up(size(), kBlockRows), real(size() * (centres.size() / 6 + count)), [&](size_t index) {
    const size_t first = index * kBlockRows;
    alignas(64) std::array<double, kBlockRows> nearest;
    kernels().highest_scores(block(first), width_, padded_rows(first), centres.data(), offsets.data(), count,
                             nearest.data());
    size_t own = 0;
    for (size_t i = first; i < std::min(size(), first + kBlockRows); ++i) {
      const int label = static_cast<int>(nearest[i - first]);
      own += std::exchange(labels[i], label) != label ? 1 : 0;
    }
    changed += own;
  });
  return changed;
}

void Embedding::move_to_means(const std::vector<int>& labels, std::vector<double>& centres) const {
  std::vector<double> sums(centres.size(), 0.0);
  std::vector<double> totals(centres.size() / width_, 0.0);
  for (size_t i = 0; i < size(); ++i) {
    const auto k = static_cast<size_t>(labels[i]);
    const double* row = &cells_[offset(i)];
    totals[k] += weights_[i];
    for (size_t j = 0; j < width_; ++j) sums[k * width_ + j] += weights_[i] * row[j * kBlockRows];
  }
  for (size_t i = 0; i < centres.size(); ++i) {
    if (totals[i / width_] > 0) centres[i] = sums[i] / totals[i / width_];
  }
}

}  // namespace bellmix
