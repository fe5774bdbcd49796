// Elliptical's work on missing cells. Filling them with a component's conditional means lets the kernels for complete
// rows serve, with a correction to the log-density and to the second moments.

#include <algorithm>
#include <cmath>

#include "families/elliptical.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Entries in one group's tables: loc, log_gain, and the precision matrix or the variances.
size_t table_entries(size_t width, bool diagonal) { return width * (diagonal ? 3 : 2 + width); }

}  // namespace

const Elliptical::GapData& Elliptical::gap_data() const {
  return gap_data_.get([this] { return derive_gap_data(); });
}

Elliptical::GapData Elliptical::derive_gap_data() const {
  const size_t d = width();
  const size_t entries = table_entries(d, diagonal_);
  GapData data{std::vector<double>(round_up(components(), kGapGroup) * entries), {}};
  std::vector<double> precision(factor_size_);
  // Spare lanes repeat the last component.
  for (size_t lane = 0; lane < round_up(components(), kGapGroup); ++lane) {
    const size_t k = std::min(lane, components() - 1);
    if (!diagonal_ && lane == k && (!tied_ || k == 0)) {
      std::ranges::fill(precision, 0.0);
      for (size_t row = 0; row < d; ++row) {
        const double* w = whitener(k) + triangle(row);
        for (size_t i = 0; i <= row; ++i) kernels().add_multiple(w[i], w, i + 1, &precision[triangle(i)]);
      }
    }
    double* table = &data.tables[lane / kGapGroup * kGapGroup * entries + lane % kGapGroup];
    for (size_t i = 0; i < d; ++i) {
      const double deviation = diagonal_ ? factor(k)[i] : 1 / std::sqrt(precision[triangle(i) + i]);
      table[i * kGapGroup] = loc(k)[i];
      table[(d + i) * kGapGroup] = std::log(deviation / inverse_units_[i]) + kLogTwoPi / 2;
      if (diagonal_) table[(2 * d + i) * kGapGroup] = square(deviation);
      for (size_t j = 0; !diagonal_ && j <= i; ++j) {
        table[(2 * d + i * d + j) * kGapGroup] = table[(2 * d + j * d + i) * kGapGroup] = precision[triangle(i) + j];
      }
    }
  }
  for (size_t k = 0; student_ && k < components(); ++k) {
    for (size_t observed = 0; observed <= d; ++observed) {
      TailConstant constant = observed < 2 ? student_constant(eta(k), observed) : data.tail_constants.end()[-2];
      if (observed >= 2) add_two_dimensions(eta(k), observed - 2, constant);
      data.tail_constants.push_back(constant);
    }
  }
  return data;
}

// What Kernels::condition_on_observed does, where the other columns tell nothing. `by_row` holds gains or weights.
void Elliptical::condition_diagonal(const Gaps& gaps, size_t first, double* fills, double* by_row,
                                    double* covariances) const {
  const double* table = &gap_data().tables[first * table_entries(width(), true)];
  for (size_t at = 0; at < gaps.rows; ++at, by_row += kGapGroup) {
    if (covariances == nullptr) std::fill_n(by_row, kGapGroup, 0.0);
    for (size_t cell = gaps.start[at]; cell < gaps.start[at + 1]; ++cell) {
      const size_t j = gaps.column[cell] * kGapGroup;
      std::copy_n(table + j, kGapGroup, fills + cell * kGapGroup);
      const double* entry = table + j + (covariances == nullptr ? 1 : 2) * width() * kGapGroup;
      for (size_t lane = 0; covariances == nullptr && lane < kGapGroup; ++lane) by_row[lane] += entry[lane];
      for (size_t lane = 0; covariances != nullptr && lane < kGapGroup; ++lane)
        covariances[j + lane] += by_row[lane] * entry[lane];
    }
  }
}

void Elliptical::for_each_filled(const Workspace& work, double* joint, const double* responsibilities, double* sums,
                                 FunctionRef<void(size_t)> visit) const {
  const size_t d = width();
  const Gaps& gaps = *work.gaps;
  const GapData& data = gap_data();
  const size_t cells = gaps.start[gaps.rows];
  const Scratch memory(kGapGroup * (kBlockRows + factor_size_ + (diagonal_ ? 0 : (d + 3) * d) + cells) + cells / 2 + 1);
  double* by_row = memory.data();
  double* covariances = sums != nullptr ? by_row + kGapGroup * kBlockRows : nullptr;
  double* scratch = by_row + kGapGroup * (kBlockRows + factor_size_);
  double* fills = scratch + (diagonal_ ? 0 : kGapGroup * (d + 3) * d);
  auto* places = reinterpret_cast<std::uint32_t*>(fills + kGapGroup * cells);
  for (size_t at = 0; at < gaps.rows; ++at) {
    for (size_t cell = gaps.start[at]; cell < gaps.start[at + 1]; ++cell) {
      places[cell] = static_cast<std::uint32_t>(gaps.column[cell] * kBlockRows + gaps.row[at]);
    }
  }

  for (size_t first = 0; first < components(); first += kGapGroup) {
    const size_t count = std::min(kGapGroup, components() - first);
    if (sums != nullptr) {
      std::fill_n(covariances, kGapGroup * factor_size_, 0.0);
      for (size_t lane = 0; lane < kGapGroup; ++lane) {
        const double* own = lane < count ? responsibilities + (first + lane) * kBlockRows : zero_column();
        for (size_t at = 0; at < gaps.rows; ++at) by_row[at * kGapGroup + lane] = own[gaps.row[at]];
      }
    }
    if (diagonal_) {
      condition_diagonal(gaps, first, fills, by_row, covariances);
    } else {
      const double* table = &data.tables[first * table_entries(d, false)];
      kernels().condition_on_observed(work.x, d, gaps, {count, table, table + 2 * d * kGapGroup, table + d * kGapGroup},
                                      fills, by_row, sums != nullptr ? by_row : nullptr, covariances, scratch);
    }
    for (size_t lane = 0; lane < count; ++lane) {
      const size_t k = first + lane;
      for (size_t cell = 0; cell < cells; ++cell) work.x[places[cell]] = fills[cell * kGapGroup + lane];
      if (sums == nullptr) {
        for (size_t at = 0; at < gaps.rows; ++at) joint[k * kBlockRows + gaps.row[at]] += by_row[at * kGapGroup + lane];
      } else {
        double* second = sums + k * sums_size() + 1 + d;
        for (size_t i = 0; i < factor_size_; ++i) second[i] += covariances[i * kGapGroup + lane];
      }
      // t's normaliser is that of the observed dimensions.
      for (size_t at = 0; student_ && at < gaps.rows; ++at) {
        const TailConstant& own = data.tail_constants[(k + 1) * (d + 1) - 1 - (gaps.start[at + 1] - gaps.start[at])];
        const TailConstant& whole = tail_constants_[k];
        if (sums == nullptr) {
          joint[k * kBlockRows + gaps.row[at]] += own.value - whole.value;
          continue;
        }
        double* derivatives = sums + (k + 1) * sums_size() - kTailDerivatives;
        derivatives[kByEta] += by_row[at * kGapGroup + lane] * (own.slope - whole.slope);
        derivatives[kEtaInformation] -= by_row[at * kGapGroup + lane] * (own.curvature - whole.curvature);
      }
      visit(k);
    }
  }
}

}  // namespace bellmix
