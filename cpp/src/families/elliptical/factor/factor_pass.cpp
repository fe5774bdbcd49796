// FactorFamily's work on a block. Complete rows go through two matrix products, which serve all components at once.

#include <algorithm>
#include <cmath>

#include "families/elliptical/factor/factor.hpp"
#include "linalg/low_rank.hpp"
#include "linalg/rotations.hpp"

namespace bellmix {

struct FactorFamily::Workspace {
  Workspace(const FactorFamily& family, double* scratch)
      : dimensions(scratch),
        x(dimensions + kBlockRows),
        y(x + family.width() * kBlockRows),
        distances(y + family.components() * family.rank_ * kBlockRows),
        log_terms(distances + family.components() * kBlockRows),
        log_gains(log_terms + family.components() * kBlockRows) {}

  TailColumns of(size_t k) const { return {distances + k * kBlockRows, log_terms + k * kBlockRows, dimensions}; }

  double* dimensions;
  double* x;  // about the common centre, unless the family is delicate
  double* y;
  double* distances;
  double* log_terms;
  double* log_gains;  // of a row's peak, when its gaps are integrated out
};

// One row, which may have gaps, under one component at a time. Its distance is a sum of squares, so nothing cancels.
class FactorFamily::Row {
 public:
  Row(const FactorFamily& family, const double* x)
      : family_(family), d_(family.width()), q_(family.rank_), memory_(4 * d_ + 2 * q_ + 3 * triangle(q_)) {
    for (size_t j = 0; j < d_; ++j) {
      cells()[j] = x[j * kBlockRows];
      if (std::isnan(cells()[j])) missing_.push_back(j);
    }
  }

  // Returns the distance of the observed cells, times shrink^2.
  double condition(size_t k, double shrink = 1) {
    const Kernels& kernel = kernels();
    const Derived& own = family_.derived_[k];
    const double* origin = family_.is_delicate_ ? family_.loc(k) : &family_.offsets_[k * d_];
    const double* loadings = family_.loadings(k);
    double* work = offsets() + d_;
    double* residual = work + d_;
    for (size_t j = 0; j < d_; ++j) offsets()[j] = cells()[j] * shrink - origin[j] * shrink;
    for (const size_t j : missing_) offsets()[j] = 0;
    for (size_t j = 0; j < d_; ++j) work[j] = offsets()[j] * own.inverse[j] * own.inverse[j];
    multiply_rows(work, 1, loadings, q_, d_, factors(), 0);
    factorise(k);
    solve_capacity(unroot(), q_, factors());
    combine_rows(factors(), 1, q_, loadings, d_, work);
    for (const size_t j : missing_) offsets()[j] = work[j];
    for (size_t j = 0; j < d_; ++j) residual[j] = (offsets()[j] - work[j]) * own.inverse[j];
    return kernel.dot(residual, residual, d_) + kernel.dot(factors(), factors(), q_);
  }

  const Columns& missing() const { return missing_; }
  double log_gain() const { return log_gain_; }
  double* offsets() const { return cells() + d_; }       // from the location, with the gaps' conditional means
  double* factors() const { return cells() + 4 * d_; }   // their conditional means
  double* unroot() const { return factors() + 2 * q_; }  // of the observed cells' M

 private:
  double* cells() const { return memory_.data(); }

  void factorise(size_t k) {
    const Derived& own = family_.derived_[k];
    log_gain_ = 0;
    if (missing_.empty()) return void(std::ranges::copy(own.unroot, unroot()));
    double* column = factors() + q_;
    double* capacity = unroot() + triangle(q_);
    const auto add_column = [&](size_t j, double sign) {
      for (size_t r = 0; r < q_; ++r) {
        column[r] = family_.loadings(k)[r * d_ + j] * own.inverse[j];
        for (size_t c = 0; c <= r; ++c) capacity[triangle(r) + c] += sign * column[r] * column[c];
      }
    };
    // From the whole M, or from the identity: whichever is nearer, unless a difference would lose digits.
    const bool subtracts = 2 * missing_.size() < d_ && !own.is_delicate;
    for (size_t i = 0; i < triangle(q_); ++i) capacity[i] = subtracts ? own.capacity[i] : 0;
    for (size_t r = 0; r < q_ && !subtracts; ++r) capacity[triangle(r) + r] = 1;
    for (size_t j = 0; j < d_ && !subtracts; ++j) {
      if (!std::isnan(cells()[j])) add_column(j, 1);
    }
    LogProduct gain(real(missing_.size()) * kLogTwoPi / 2);
    for (const size_t j : missing_) {
      if (subtracts) add_column(j, -1);
      gain.multiply(family_.noise(k)[j] / family_.inverse_units_[j]);
    }
    for (size_t r = 0; r < q_; ++r) gain.multiply(own.root[triangle(r) + r]);
    log_gain_ = gain.log() - factorise_capacity(capacity, q_, capacity + triangle(q_), unroot());
  }

  const FactorFamily& family_;
  size_t d_;
  size_t q_;
  Scratch memory_;
  Columns missing_;
  double log_gain_ = 0;
};

size_t FactorFamily::scratch_size() const { return (1 + width() + components() * (rank_ + 3)) * kBlockRows; }

bool FactorFamily::goes_alone(const Workspace& work, size_t row) const {
  return is_delicate_ || work.dimensions[row] < real(width());
}

void FactorFamily::load(Block& block, const Workspace& work) const {
  const Kernels& kernel = kernels();
  const bool has_gaps = block.load(group().columns, inverse_units_.data(), work.x);
  if (!is_delicate_) kernel.subtract_from_columns(centre_.data(), width(), block.padded(), work.x);
  std::fill_n(work.dimensions, block.padded(), real(width()));
  if (has_gaps) kernel.mark_gaps(work.x, width(), block.padded(), work.dimensions, nullptr);
}

void FactorFamily::find_distances(const Block& block, const Workspace& work) const {
  const Kernels& kernel = kernels();
  const size_t count = components() * rank_;
  const size_t rows = block.padded();
  std::fill(work.y, work.log_gains + components() * kBlockRows, 0.0);
  size_t alone = 0;
  for (size_t i = 0; i < block.rows(); ++i) alone += goes_alone(work, i) ? 1 : 0;
  for (size_t first = 0; first < width() && alone < block.rows(); first += kFactorPanel) {
    if (count > 200) checkpoint();
    const size_t length = std::min(kFactorPanel, width() - first);
    const double* panel = work.x + first * kBlockRows;
    kernel.linear_scores(panel, length, rows, &slopes_[first * count], &intercepts_[first > 0 ? count : 0], count,
                         work.y);
    for (size_t k = 0; k < components(); ++k) {
      double* distances = work.of(k).distances;
      kernel.diagonal_distances(panel, length, rows, &offsets_[k * width() + first], &derived_[k].inverse[first],
                                {distances, distances, 0, 1});
    }
  }
  for (size_t k = 0; k < components(); ++k) {
    block.fetch_ahead();
    double* distances = work.of(k).distances;
    for (size_t r = k * rank_; r < (k + 1) * rank_; ++r) {
      for (size_t i = 0; i < rows; ++i) distances[i] -= square(work.y[r * kBlockRows + i]);
    }
    // Two squares that overflow leave NaN.
    for (size_t i = 0; i < rows; ++i) distances[i] = std::isnan(distances[i]) ? kInf : std::abs(distances[i]);
  }
  for (size_t i = 0; i < block.rows() && alone > 0; ++i) {
    if (!goes_alone(work, i)) continue;
    if (cycles_per_row() > 1000) checkpoint();
    Row row(*this, work.x + i);
    for (size_t k = 0; k < components(); ++k) {
      const double distance = row.condition(k);
      work.of(k).distances[i] = std::isnan(distance) ? kInf : distance;
      work.log_gains[k * kBlockRows + i] = row.log_gain();
    }
  }
}

void FactorFamily::add_log_densities(Block& block, double* scratch, double* joint) const {
  const Workspace work(*this, scratch);
  load(block, work);
  find_distances(block, work);
  const auto has_gaps = [&](double observed) { return observed < real(width()); };
  if (std::any_of(work.dimensions, work.dimensions + block.rows(), has_gaps))
    add_gap_normalisers(block, work.dimensions, joint);
  for (size_t k = 0; k < components(); ++k) {
    double* column = joint + k * kBlockRows;
    kernels().add_multiple(1, work.log_gains + k * kBlockRows, block.padded(), column);
    if (!is_student()) {
      for (size_t i = 0; i < block.padded(); ++i) column[i] += derived_[k].log_peak - work.of(k).distances[i] / 2;
      continue;
    }
    const auto log_distance = [&](size_t i) {
      constexpr double kShrink = 0x1p-800;
      return std::log(Row(*this, work.x + i).condition(k, kShrink)) - 2 * std::log(kShrink);
    };
    add_tail_densities(k, block, work.of(k), derived_[k].log_peak, log_distance, column);
  }
}

void FactorFamily::measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const {
  const Workspace work(*this, scratch);
  load(block, work);
  find_distances(block, work);
  const Scratch filled(width() * kBlockRows);
  std::fill_n(filled.data(), width() * kBlockRows, 0.0);
  for (size_t k = 0; k < components(); ++k) {
    for (size_t i = 0; i < block.rows(); ++i) {
      if (work.dimensions[i] == real(width())) continue;
      Row row(*this, work.x + i);
      row.condition(k);
      for (const size_t j : row.missing()) filled[j * kBlockRows + i] = loc(k)[j] + row.offsets()[j];
    }
    visit(k, {filled.data(), work.of(k).distances, work.dimensions});
  }
}

// For the filled row, y = R' z. A gap's conditional covariance with y is its loadings times cov(z) R.
void FactorFamily::add_row_sums(const Row& row, size_t k, double weight, double responsibility, double* sums) const {
  const size_t d = width();
  double* record = sums + k * record_size();
  double* cross = cross_moments(sums, k);
  const Scratch memory(2 * rank_);
  double* y = memory.data();
  double* own = y + rank_;
  record[0] += weight;
  kernels().add_multiple(weight, row.offsets(), d, record + 1);
  for (size_t j = 0; j < d; ++j) record[1 + d + j] += weight * square(row.offsets()[j]);
  transposed_triangle_times_rows(derived_[k].root.data(), rank_, row.factors(), 1, y);
  for (size_t r = 0; r < rank_; ++r) kernels().add_multiple(weight * y[r], row.offsets(), d, cross + r * d);
  for (const size_t j : row.missing()) {
    for (size_t r = 0; r < rank_; ++r) own[r] = loadings(k)[r * d + j];
    record[1 + d + j] += responsibility * (square(noise(k)[j]) + solve_capacity(row.unroot(), rank_, own));
    transposed_triangle_times_rows(derived_[k].root.data(), rank_, own, 1, y);
    for (size_t r = 0; r < rank_; ++r) cross[r * d + j] += responsibility * y[r];
  }
}

void FactorFamily::accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const {
  constexpr double kNegligible = 1e-20;    // of a row's largest responsibility
  constexpr size_t kColumnsInCache = 120;  // of y
  const Workspace work(*this, scratch);
  const Kernels& kernel = kernels();
  const size_t d = width();
  const size_t rows = block.padded();
  double* weights = work.distances;
  for (size_t k = 0; k < components(); ++k) {
    if (is_student()) weigh_tails(k, block, work.of(k), responsibilities + k * kBlockRows, sums);
    if (!is_student()) std::copy_n(responsibilities + k * kBlockRows, rows, weights + k * kBlockRows);
  }
  size_t alone = 0;
  for (size_t i = 0; i < block.rows(); ++i) {
    if (!goes_alone(work, i)) continue;
    if (alone++ == 0) add_gap_tail_sums(block, work.dimensions, responsibilities, sums);
    if (cycles_per_row() > 1000) checkpoint();
    Row row(*this, work.x + i);
    double largest = 0;
    for (size_t k = 0; k < components(); ++k) largest = std::max(largest, responsibilities[k * kBlockRows + i]);
    for (size_t k = 0; k < components(); ++k) {
      const double weight = std::exchange(weights[k * kBlockRows + i], 0);
      if (!(responsibilities[k * kBlockRows + i] > kNegligible * largest)) continue;
      row.condition(k);
      add_row_sums(row, k, weight, responsibilities[k * kBlockRows + i], sums);
    }
    for (size_t j = 0; j < d + components() * rank_; ++j) work.x[j * kBlockRows + i] = 0;  // and y, which follows
  }
  if (alone == block.rows()) return;
  for (size_t k = 0; k < components(); ++k) {
    block.fetch_ahead();
    for (size_t r = 0; r < rank_; ++r) {
      double* y = work.y + (k * rank_ + r) * kBlockRows;
      sums[k * record_size() + 1 + 2 * d + r] += kernel.dot(y, weights + k * kBlockRows, rows);
      for (size_t i = 0; i < rows; ++i) y[i] *= weights[k * kBlockRows + i];
    }
  }
  kernel.diagonal_moments(work.x, d, rows, {offsets_.data(), components(), d, record_size()}, weights, sums);
  for (size_t first = 0; first < components() * rank_; first += kColumnsInCache) {
    if (first > 0) checkpoint();
    kernel.cross_products(work.y + first * kBlockRows, std::min(kColumnsInCache, components() * rank_ - first), work.x,
                          d, rows, cross_moments(sums, 0) + first * d, d);
  }
}

// Moves the products from the common centre to each location.
void FactorFamily::finish_sums(double* sums) const {
  const size_t d = width();
  for (size_t k = 0; k < components(); ++k) {
    for (size_t r = 0; r < rank_; ++r) {
      kernels().add_multiple(-sums[k * record_size() + 1 + 2 * d + r], &offsets_[k * d], d,
                             cross_moments(sums, k) + r * d);
    }
  }
}

}  // namespace bellmix
