#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "summaries/angle_blocks.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

constexpr size_t kMaxBins = 1'000'000;

class Bins {
 public:
  Bins(const std::vector<double>& edges, double period)
      : edges_(edges), count_(edges.size() - 1), per_unit_(real(count_) / period) {}

  // The edges themselves have the last word, since the estimate is rounded.
  size_t of(double angle) const {
    size_t bin = std::min(static_cast<size_t>(static_cast<long>((angle - edges_[0]) * per_unit_)), count_ - 1);
    bin -= bin > 0 && angle < edges_[bin] ? 1 : 0;
    return bin + (bin + 1 < count_ && angle >= edges_[bin + 1] ? 1 : 0);
  }

  // The bins that an interval covers whole are marked only at their ends, in two more arrays after the counts: the
  // change in density, and that in the number of intervals.
  void spread(double start, double width, double weight, double* counts) const {
    const size_t first = of(start);
    const double head = std::min(edges_[first + 1] - start, width);
    counts[first] += weight * (head / width);
    if (head == width) return;
    const double bins = (width - head) * per_unit_;
    const size_t whole = std::min(static_cast<size_t>(bins), count_ - 1);
    const double each = weight / (width * per_unit_);
    const size_t last = (first + 1 + whole) % count_;
    counts[last] += each * (bins - real(whole));
    if (whole == 0 || weight == 0) return;
    const auto mark = [&](size_t bin, double sign) {
      counts[count_ + bin] += sign * each;
      counts[2 * count_ + bin] += sign;
    };
    const size_t second = (first + 1) % count_;
    mark(second, 1);
    mark(last, -1);
    if (last < second) mark(0, 1);
  }

  // Where no interval is open, the sum is zero and not its rounding.
  void add_whole_bins(std::vector<double>& counts) const {
    double each = 0;
    double open = 0;
    for (size_t bin = 0; bin < count_; ++bin) {
      open += counts[2 * count_ + bin];
      each = open > 0 ? each + counts[count_ + bin] : 0;
      counts[bin] += std::max(each, 0.0);
    }
    counts.resize(count_);
  }

 private:
  const std::vector<double>& edges_;
  size_t count_;
  double per_unit_;
};

}  // namespace

Histogram circular_histogram(const DataArgument& angles, size_t bins, const HistogramOptions& options) {
  if (angles.columns() != 1) fail("expected a sequence of angles, but got ", angles.columns(), " columns");
  if (bins < 1 || bins > kMaxBins) fail("bins must be from 1 to ", kMaxBins, ", but is ", bins);
  const AngleBlocks blocks(angles, options.weights);
  const Turn turn = blocks.sum(0, 1, {}, [](double* /*x*/, const double* /*w*/, size_t /*rows*/, double* /*sums*/) {})
                        .turn(options.circle);
  const double step = options.resolution.value_or(0);
  if (!(step >= 0 && step <= turn.period)) fail("resolution must be from 0 to the period, but is ", step);

  Histogram histogram{std::vector<double>(step > 0 ? 3 * bins : bins), std::vector<double>(bins + 1)};
  for (size_t i = 0; i <= bins; ++i) {
    histogram.edges[i] = turn.low + turn.period * (real(i) - (options.centered ? 0.5 : 0)) / real(bins);
  }
  const Bins finder(histogram.edges, turn.period);
  blocks.sum(0, 12, histogram.counts, [&](double* x, const double* weights, size_t rows, double* counts) {
    for (size_t i = 0; step > 0 && i < rows; ++i) x[i] -= step / 2;
    kernels().wrap(x, rows, histogram.edges[0], turn.period, x);
    for (size_t i = 0; i < rows; ++i) {
      if (step > 0) {
        finder.spread(x[i], step, weights[i], counts);
      } else {
        counts[finder.of(x[i])] += weights[i];
      }
    }
  });
  if (step > 0) finder.add_whole_bins(histogram.counts);
  const double total = std::reduce(histogram.counts.begin(), histogram.counts.end());
  const double factor = options.density ? real(bins) / turn.period / total : blocks.weight_unit();
  for (double& count : histogram.counts) count *= factor;
  return histogram;
}

}  // namespace bellmix
