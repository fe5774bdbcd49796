// Elliptical's screen. A Mahalanobis distance is convex, so it lies above its tangent plane at any point. Rows that are
// near one location take the planes there, at the cost of one product for each column.

#include <algorithm>
#include <array>
#include <cmath>

#include "families/elliptical/elliptical.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// The share of the dense cost, under which the screen is used.
constexpr double kWorthwhile = 0.8;

class Elliptical::Tangents final : public Screen {
 public:
  Tangents(const Elliptical& family, std::span<const double> log_weights)
      : family_(family),
        log_weights_(log_weights),
        d_(family.width()),
        count_(family.components()),
        centre_(d_, 0.0),
        deviations_(d_, 0.0),
        inverse_deviations_(d_),
        locs_(count_ * d_),
        loc_blocks_(round_up(count_, kBlockRows) * d_, 0.0),
        least_precisions_(count_, 0.0),
        slopes_(count_ * d_),
        offsets_(count_, 0.0) {
    const Scales& scales = family.scales_;
    for (size_t k = 0; k < count_; ++k) {
      kernels().add_multiple(1 / real(count_), family.loc(k), d_, centre_.data());
      for (size_t j = 0; j < d_; ++j) deviations_[j] += scales.variance(k, j) / real(count_);
    }
    for (size_t j = 0; j < d_; ++j) inverse_deviations_[j] = 1 / (deviations_[j] = std::sqrt(deviations_[j]));
    for (size_t i = 0; i < count_ * d_; ++i) {
      const size_t k = i / d_;
      const size_t j = i - k * d_;
      locs_[i] = family.loc(k)[j] - centre_[j];
      loc_blocks_[(k / kBlockRows * d_ + j) * kBlockRows + k % kBlockRows] = locs_[i];
      const double variance = scales.variance(k, j) * square(inverse_deviations_[j]);
      double& widest = least_precisions_[k];
      widest = scales.is_diagonal() ? std::max(widest, variance) : widest + variance;
      if (j + 1 == d_) widest = 1 / widest;
      slopes_[i] = locs_[i] * square(inverse_deviations_[j]);
      offsets_[k] -= slopes_[i] * locs_[i] / 2;
      farthest_ = std::max(farthest_, std::abs(locs_[i]) * scales.whitener(k)[scales.diagonal_index(j)]);
    }
  }

  // The planes are products about the common centre, whose rounding must stay far under one deviation.
  bool is_accurate() const { return farthest_ < 1e9; }

  // How many components need a plane, need it at each row, and must be evaluated.
  struct Work {
    double planes = 0;
    double bounded = 0;
    double evaluated = 0;
  };
  // For typical rows of a few components.
  Work typical_work() const {
    const size_t probes = std::min<size_t>(count_, 4);
    const double share = 1 / real(probes);
    const double radius = std::sqrt(real(d_)) + kTypicalReach;
    Work work;
    for (size_t probe = 0; probe < probes; ++probe) {
      Planes planes(*this, probe * count_ / probes);
      const double bar = planes.bar(square(radius));
      for (size_t k = 0; k < count_; ++k) {
        if (!planes.is_within_reach(k, radius, bar)) continue;
        work.planes += share;
        work.bounded += planes.may_matter(k, -radius * planes.steepness(k), bar) ? share : 0;
        work.evaluated += planes.may_matter(k, -kTypicalReach * planes.steepness(k), bar) ? share : 0;
      }
    }
    return work;
  }

  void nearest(Block& block, double* index) const override {
    const Scratch x(d_ * kBlockRows);
    load(block, x.data());
    kernels().highest_scores(x.data(), d_, block.padded(), slopes_.data(), offsets_.data(), count_, index);
  }

  std::unique_ptr<Anchor> anchor(size_t k) const override { return std::make_unique<Planes>(*this, k); }

 private:
  static constexpr double kTypicalReach = 2.7;  // deviations, of the farthest row in a block

  // Each component's distance at x is at least height + slope . (x - the anchor's location).
  class Planes final : public Anchor {
   public:
    Planes(const Tangents& screen, size_t anchor)
        : screen_(screen),
          anchor_(anchor),
          d_(screen.d_),
          apart_(round_up(screen.count_, kBlockRows)),
          places_(screen.count_, kNone) {
      for (size_t first = 0; first < screen.count_; first += kBlockRows) {
        kernels().diagonal_distances(
            &screen.loc_blocks_[first * d_], d_, round_up(std::min(kBlockRows, screen.count_ - first), kRowMultiple),
            &screen.locs_[anchor * d_], screen.inverse_deviations_.data(), {zero_column(), &apart_[first], 0, 1});
      }
    }

    // Judged by its widest axis, beside a ball of rows in the common metric. If so, its plane is made ready.
    bool is_within_reach(size_t k, double radius, double bar) {
      const double gap = std::max(std::sqrt(apart_[k]) - radius, 0.0);
      if (screen_.log_joint(k, square(gap) * screen_.least_precisions_[k]) < bar) return false;
      if (places_[k] == kNone) add_plane(k);
      return true;
    }

    // For each step in the common metric.
    double steepness(size_t k) const { return values_[places_[k] + 1]; }
    // What a component must exceed, beside rows that lie up to this squared distance from the anchor.
    double bar(double distance) const { return screen_.log_joint(anchor_, distance) - kNegligibleLog; }
    bool may_matter(size_t k, double rise, double bar) const {
      return !(screen_.log_joint(k, square(std::max(values_[places_[k]] + rise, 0.0))) < bar);
    }

    void select(Block& block, std::vector<size_t>& active) override {
      constexpr size_t kBatch = 12;
      const Kernels& kernel = kernels();
      const Scratch memory((d_ + kBatch) * kBlockRows + d_ * (kRowMultiple + kBatch) + kBatch);
      double* x = memory.data();
      double* columns = x + d_ * kBlockRows;
      double* staging = columns + kBatch * kBlockRows;
      double* slopes = staging + d_ * kRowMultiple;
      double* offsets = slopes + d_ * kBatch;
      const auto range_of = [&](const double* column) {
        std::pair<double, double> range{kInf, -kInf};
        const bool is_whole =
            kernel.extend_range(column, block.rows(), &range.first, &range.second) == real(block.rows());
        return is_whole ? range : std::pair{-kInf, kInf};
      };
      active.clear();
      if (screen_.load(block, x)) return;
      const Scales& scales = screen_.family_.scales_;
      const double* loc = &screen_.locs_[anchor_ * d_];
      const DistanceSink sink{zero_column(), columns, 0, 1};
      if (scales.is_diagonal()) kernel.diagonal_distances(x, d_, block.padded(), loc, scales.whitener(anchor_), sink);
      if (!scales.is_diagonal())
        kernel.full_distances(x, d_, block.padded(), loc, scales.whitener(anchor_), sink, staging);
      const double least = bar(range_of(columns).second);
      kernel.diagonal_distances(x, d_, block.padded(), loc, screen_.inverse_deviations_.data(), sink);
      const double radius = std::sqrt(range_of(columns).second);
      if (!(least > -1e12 && radius < 1e9)) return;

      // A ball around the rows rules out the far components. The others get their planes, a few at a time.
      for (size_t k = 0; k < screen_.count_; ++k) {
        if (is_within_reach(k, radius, least) && may_matter(k, -radius * steepness(k), least)) active.push_back(k);
      }
      size_t kept = 0;
      for (size_t first = 0; first < active.size() && active.size() > 1; first += kBatch) {
        const size_t count = std::min(kBatch, active.size() - first);
        for (size_t i = 0; i < count; ++i) {
          std::copy_n(&values_[places_[active[first + i]] + 2], d_, slopes + i * d_);
          offsets[i] = -kernel.dot(slopes + i * d_, loc, d_);
        }
        kernel.fill_columns(zero_column(), count, block.padded(), columns);
        kernel.linear_scores(x, d_, block.padded(), slopes, offsets, count, columns);
        for (size_t i = 0; i < count; ++i) {
          const size_t k = active[first + i];
          if (may_matter(k, range_of(columns + i * kBlockRows).first, least)) active[kept++] = k;
        }
      }
      if (active.size() > 1) active.resize(kept);
    }

   private:
    static constexpr size_t kNone = SIZE_MAX;

    void add_plane(size_t k) {
      if (d_ > 100) checkpoint();
      places_[k] = values_.size();
      values_.resize(values_.size() + d_ + 2);
      double* own = &values_[places_[k]];
      const Scratch step(d_);
      for (size_t j = 0; j < d_; ++j) step[j] = screen_.locs_[anchor_ * d_ + j] - screen_.locs_[k * d_ + j];
      screen_.family_.scales_.precision_times(k, step.data(), own + 2);
      own[0] = std::sqrt(std::max(kernels().dot(own + 2, step.data(), d_), 0.0));
      const double inverse = own[0] > 0 ? 1 / own[0] : 0;
      for (size_t j = 0; j < d_; ++j) step[j] = (own[2 + j] *= inverse) * screen_.deviations_[j];
      own[1] = std::sqrt(kernels().dot(step.data(), step.data(), d_));
    }

    const Tangents& screen_;
    size_t anchor_;
    size_t d_;
    std::vector<double> apart_;   // each location's squared distance from the anchor's, in the common metric
    std::vector<size_t> places_;  // in values_
    std::vector<double> values_;  // heights, steepnesses and slopes
  };

  // About the common centre. True if a cell is missing.
  bool load(Block& block, double* x) const {
    const bool has_gaps = block.load(family_.group().columns, family_.scales_.inverse_units(), x);
    kernels().subtract_from_columns(centre_.data(), d_, block.padded(), x);
    return has_gaps;
  }

  // At a squared distance.
  double log_joint(size_t k, double distance) const {
    const double peak = log_weights_[k] + family_.scales_.log_peak(k);
    const double eta = family_.eta(k);
    distance += family_.scales_.blur_distance(k);
    if (eta < 1e-100) return peak - distance / 2;
    return peak + family_.tail_constant(k).value - (1 / eta + real(d_)) / 2 * std::log1p(eta * distance);
  }

  const Elliptical& family_;
  std::span<const double> log_weights_;
  size_t d_;
  size_t count_;
  std::vector<double> centre_;
  std::vector<double> deviations_;  // of the common metric
  std::vector<double> inverse_deviations_;
  std::vector<double> locs_;              // about the centre
  std::vector<double> loc_blocks_;        // the same, as blocks of rows
  std::vector<double> least_precisions_;  // lower bounds, in the common metric
  std::vector<double> slopes_;
  std::vector<double> offsets_;
  double farthest_ = 0;
};

// The costs are in cycles for each row. They decide only which of two equal results is computed.
std::unique_ptr<Screen> Elliptical::screen(std::span<const double> log_weights, size_t rows, bool with_sums) const {
  const double d = real(width());
  const double count = real(components());
  const double distance = scales_.is_diagonal() ? d / 4 : d * d / 14;
  const double sums = !with_sums ? 0 : distance * (scales_.is_diagonal() || width() < 12 ? 1.5 : 0.3);
  const double pair = distance + sums + (is_student() ? 10 : 5);
  const double product = d / 7 + 0.6;
  const double plane = scales_.is_diagonal() ? 2 * d + 60 : d * (d / 2 + 20) + 60;
  const double whole = real(std::min(rows, Regrouping::kMostRows));
  const double padding = 1 + count * real(kRowMultiple) / 2 / whole;
  const double anchors = (count + 36) / whole;
  const double fixed = count * (product + (d / 4 + 10) * anchors) + 4 * d + 30 + 2.5 * distance;
  const double dense = kWorthwhile * count * pair;
  if (sharing_ || rows < 4 * kBlockRows || fixed + 2 * pair > dense) return nullptr;
  auto tangents = std::make_unique<Tangents>(*this, log_weights);
  if (!tangents->is_accurate()) return nullptr;
  const auto [planes, bounded, evaluated] = tangents->typical_work();
  if (!(fixed + planes * plane * anchors + padding * (evaluated * pair + bounded * product) < dense)) return nullptr;
  return tangents;
}

}  // namespace bellmix
