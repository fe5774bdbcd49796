#include "families/circular/angle_family.hpp"

#include <algorithm>
#include <cmath>

namespace bellmix {
namespace {

struct Workspace {
  double& has_gaps;
  double* observed;  // 1 or 0 for each row
  double* masked;    // a column for each component
  double* x;

  Workspace(double* scratch, size_t components)
      : has_gaps(*scratch),
        observed(scratch + kBlockRows),
        masked(observed + kBlockRows),
        x(masked + components * kBlockRows) {}
};

}  // namespace

Symptoms AngleFamily::symptoms(size_t k, const double* weights) const {
  Symptoms found;
  if (is_held(k, kWidth) || column().constant) return found;
  const double on_step = components() > 1 ? std::min(kRoundingDeviation * column().step, column().spread / 2) : 0;
  found.on_ties = variance(k) <= square(std::max(2 * column().floor, on_step) * radians());
  if (weights == nullptr) return found;
  double pooled = 0;
  for (size_t other = 0; other < components(); ++other) pooled += weights[other] * std::min(variance(other), 1.0);
  found.thin = variance(k) < kThinVariance * pooled;
  return found;
}

void AngleFamily::add_redundant_columns(std::vector<size_t>& columns) const {
  const bool floored = !is_held(0, kWidth) && variance(0) <= square(2 * column().floor * radians());
  if (column().constant && floored) columns.insert(columns.end(), group().columns.begin(), group().columns.end());
}

void AngleFamily::add_log_densities(Block& block, double* scratch, double* joint) const {
  const Workspace work(scratch, components());
  const size_t rows = block.padded();
  bool has_gaps = block.load(group().columns, ones(), work.x);
  // A row that is partly missing has no direction, so unlike a wholly missing one it has no density.
  for (size_t i = 0; has_gaps && i < rows; ++i) {
    size_t missing = 0;
    for (size_t j = 0; j < width(); ++j) missing += std::isnan(work.x[j * kBlockRows + i]) ? 1 : 0;
    work.observed[i] = missing < width() ? 1 : 0;
  }
  if (!is_angle() && kernels().unit_rows(width(), rows, work.x) > 0) {
    if (!has_gaps) std::fill_n(work.observed, rows, 1.0);
    has_gaps = true;
    for (size_t i = 0; i < rows; ++i) {
      if (work.observed[i] > 0 && std::isnan(work.x[i])) block.discard(i);
    }
  }
  work.has_gaps = has_gaps ? 1 : 0;
  if (!has_gaps) return add_observed(rows, work.x, joint);

  kernels().blank_idle_rows(work.observed, width(), rows, 1 / std::sqrt(real(width())), work.x);
  std::fill_n(work.masked, components() * kBlockRows, 0.0);
  add_observed(rows, work.x, work.masked);
  kernels().blank_idle_rows(work.observed, components(), rows, 0, work.masked);
  for (size_t k = 0; k < components(); ++k)
    kernels().add_multiple(1, work.masked + k * kBlockRows, rows, joint + k * kBlockRows);
}

void AngleFamily::accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const {
  const Workspace work(scratch, components());
  if (work.has_gaps > 0) {
    std::copy_n(responsibilities, components() * kBlockRows, work.masked);
    kernels().blank_idle_rows(work.observed, components(), block.padded(), 0, work.masked);
  }
  accumulate_observed(block.padded(), work.x, work.has_gaps > 0 ? work.masked : responsibilities, sums);
}

}  // namespace bellmix
