// Elliptical's work on missing cells. Filling them with a component's conditional means lets the kernels for complete
// rows serve, with a correction to the log-density and to the second moments. In a diagonal form that mean is the
// location, so the kernels just leave the cell out.

#include <algorithm>
#include <cmath>

#include "families/elliptical/elliptical.hpp"
#include "linalg/triangles.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Entries in one group's tables: loc, log_gain, and the precision matrix.
size_t table_entries(size_t width) { return width * (2 + width); }

// What the kernels for gaps write for one block, in entries of kGapGroup values, and where that goes in the block.
class Fills {
 public:
  Fills(const Gaps& gaps, size_t width)
      : cells_(gaps.start[gaps.rows]),
        memory_(kGapGroup * (kBlockRows + cells_ + triangle(width) + (width + 3) * width) + cells_ / 2 + 1),
        places_(reinterpret_cast<std::uint32_t*>(scratch() + kGapGroup * (triangle(width) + (width + 3) * width))) {
    for (size_t at = 0; at < gaps.rows; ++at) {
      for (size_t cell = gaps.start[at]; cell < gaps.start[at + 1]; ++cell) {
        places_[cell] = static_cast<std::uint32_t>(gaps.column[cell] * kBlockRows + gaps.row[at]);
      }
    }
  }

  // Of a group's conditional means and covariances, in doubles.
  static size_t kept_size(const Gaps& gaps) {
    size_t entries = gaps.start[gaps.rows];
    for (size_t at = 0; at < gaps.rows; ++at) entries += triangle(gaps.start[at + 1] - gaps.start[at]);
    return entries * kGapGroup;
  }

  double* by_row() const { return memory_.data(); }
  double* scratch() const { return means(nullptr) + kGapGroup * cells_; }
  // `kept` is the group's part of what the block keeps, or null.
  double* means(double* kept) const { return kept != nullptr ? kept : by_row() + kGapGroup * kBlockRows; }
  double* covariances(double* kept) const { return kept != nullptr ? kept + kGapGroup * cells_ : nullptr; }

  void put(const double* means, size_t lane, double* x) const {
#pragma GCC unroll 4
    for (size_t cell = 0; cell < cells_; ++cell) x[places_[cell]] = means[cell * kGapGroup + lane];
  }

 private:
  size_t cells_;
  Scratch memory_;
  std::uint32_t* places_;
};

}  // namespace

const std::vector<double>& Elliptical::all_gap_tables() const {
  return gap_tables_.get([this] { return derive_gap_tables(); });
}

GapTables Elliptical::gap_tables(size_t first) const {
  const double* table = &all_gap_tables()[first * table_entries(width())];
  return {std::min(kGapGroup, components() - first), table, table + 2 * width() * kGapGroup,
          table + width() * kGapGroup};
}

std::vector<double> Elliptical::derive_gap_tables() const {
  const size_t d = width();
  const size_t lanes = round_up(components(), kGapGroup);
  const auto log_gain = [&](size_t j, double deviation) {
    return std::log(deviation / scales_.inverse_units()[j]) + kLogTwoPi / 2;
  };
  std::vector<double> tables(scales_.is_diagonal() ? components() * (d + 1) : lanes * table_entries(d));
  for (size_t i = 0; scales_.is_diagonal() && i < components() * d; ++i)
    tables[i] = log_gain(i % d, scales_.factor(i / d)[i % d]);

  std::vector<double> precision(scales_.size());
  // Spare lanes repeat the last component.
  for (size_t lane = 0; !scales_.is_diagonal() && lane < lanes; ++lane) {
    const size_t k = std::min(lane, components() - 1);
    if (d > 64) checkpoint();
    if (lane == k && (!scales_.is_tied() || k == 0))
      transposed_product(scales_.whitener(k), scales_.whitener(k), d, precision.data());
    double* table = &tables[lane / kGapGroup * kGapGroup * table_entries(d) + lane % kGapGroup];
    for (size_t i = 0; i < d; ++i) {
      table[i * kGapGroup] = loc(k)[i];
      table[(d + i) * kGapGroup] = log_gain(i, 1 / std::sqrt(precision[triangle(i) + i]));
      for (size_t j = 0; j <= i; ++j) {
        table[(2 * d + i * d + j) * kGapGroup] = table[(2 * d + j * d + i) * kGapGroup] = precision[triangle(i) + j];
      }
    }
  }
  return tables;
}

void Elliptical::add_gap_densities(Block& block, const Workspace& work, double* joint,
                                   FunctionRef<void(size_t)> visit) const {
  const size_t d = width();
  add_gap_normalisers(block, work.dimensions, joint);
  if (scales_.is_diagonal()) {
    const double* gains = all_gap_tables().data();
    kernels().linear_scores(work.gap_notes, d, block.padded(), gains, gains + components() * d, components(), joint);
    for (size_t k = 0; k < components(); ++k) visit(k);
    return;
  }

  const Gaps& gaps = *work.gaps;
  const size_t group_size = Fills::kept_size(gaps);
  double* all_kept = block.keep(divide_up(components(), kGapGroup) * group_size);
  const Fills fills(gaps, d);
  for (size_t first = 0; first < components(); first += kGapGroup) {
    const GapTables tables = gap_tables(first);
    double* kept = all_kept != nullptr ? all_kept + first / kGapGroup * group_size : nullptr;
    kernels().condition_on_observed(work.x, d, gaps, tables, fills.means(kept), fills.by_row(), fills.covariances(kept),
                                    fills.scratch());
    for (size_t lane = 0; lane < tables.components; ++lane) {
      double* column = joint + (first + lane) * kBlockRows;
#pragma GCC unroll 4
      for (size_t at = 0; at < gaps.rows; ++at) column[gaps.row[at]] += fills.by_row()[at * kGapGroup + lane];
      fills.put(fills.means(kept), lane, work.x);
      visit(first + lane);
    }
  }
}

void Elliptical::add_gap_sums(const Block& block, const Workspace& work, const double* responsibilities, double* sums,
                              FunctionRef<void(size_t)> visit) const {
  const size_t d = width();
  const auto second_moments = [&](size_t k) { return sums + k * sums_size() + 1 + d; };
  add_gap_tail_sums(block, work.dimensions, responsibilities, sums);
  if (scales_.is_diagonal()) {
    const Scratch missed(components() * d);
    std::fill_n(missed.data(), components() * d, 0.0);
    kernels().cross_products(responsibilities, components(), work.gap_notes, d, block.padded(), missed.data(), d);
    for (size_t k = 0; k < components(); ++k) {
      for (size_t j = 0; j < d; ++j) second_moments(k)[j] += missed[k * d + j] * square(scales_.factor(k)[j]);
      visit(k);
    }
    return;
  }

  const Gaps& gaps = *work.gaps;
  const size_t group_size = Fills::kept_size(gaps);
  const Fills fills(gaps, d);
  double* covariances = fills.scratch();
  for (size_t first = 0; first < components(); first += kGapGroup) {
    const GapTables tables = gap_tables(first);
    double* kept = block.kept() != nullptr ? block.kept() + first / kGapGroup * group_size : nullptr;
    for (size_t lane = 0; lane < kGapGroup; ++lane) {
      const double* own = lane < tables.components ? responsibilities + (first + lane) * kBlockRows : zero_column();
#pragma GCC unroll 4
      for (size_t at = 0; at < gaps.rows; ++at) fills.by_row()[at * kGapGroup + lane] = own[gaps.row[at]];
    }
    std::fill_n(covariances, kGapGroup * scales_.size(), 0.0);
    kernels().add_gap_covariances(work.x, d, gaps, tables, fills.by_row(), fills.covariances(kept), fills.means(kept),
                                  covariances, covariances + kGapGroup * scales_.size());
    for (size_t lane = 0; lane < tables.components; ++lane) {
      double* second = second_moments(first + lane);
      for (size_t i = 0; i < scales_.size(); ++i) second[i] += covariances[i * kGapGroup + lane];
      fills.put(fills.means(kept), lane, work.x);
      visit(first + lane);
    }
  }
}

}  // namespace bellmix
