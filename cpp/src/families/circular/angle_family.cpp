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
  found.on_step_floor =
      group().floor(0) > column().floor && variance(k) <= square(group().floor(0) * radians() * (1 + 1e-9));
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

double AngleFamily::apply_prior(FamilySums raw, EditedSums out) {
  // A component gains from narrowing only if it has over 2 a / dimensions rows.
  const double a = std::max(dimensions(), 2.0) + 0.5;
  const double spread = square(column().spread * radians());
  double penalty = 0;
  for (size_t k = 0; k < components() && !column().constant; ++k) {
    const bool is_scored = group().settings.objective == Objective::score;
    if (is_held(k, kWidth) || (!is_scored && group().shrinkage[k].empty())) continue;
    const double kept_blur = is_scored ? 0 : group().shrinkage[k][0];
    penalty += a * std::log1p(spread / variance(k)) + kept_blur / variance(k) / 2;
    // The penalty is concave in the precision, so its tangent gives a step that cannot fall.
    const double tangent = 2 * a * spread / (1 + spread / variance(k));
    const double observed = raw.sums[k * sums_size()];
    out.extras[k] = tangent + kept_blur + observed * scored_blur();
  }
  return penalty;
}

std::vector<double> AngleFamily::deviations(FamilySums raw, size_t k) const {
  if (!is_angle() || !group().family->has_prior) return {};
  return {std::sqrt(raw_variance(raw, k)) / radians()};
}

double AngleFamily::gain_of_release(FamilySums raw, size_t k) const {
  const double ratio = raw_variance(raw, k) / variance(k);
  return raw.totals[k] >= 3 && ratio < 1 ? raw.totals[k] * dimensions() * (ratio - 1 - std::log(ratio)) / 2 : 0;
}

std::vector<std::vector<double>> AngleFamily::shrinkage(FamilySums raw, std::span<const Treatment> treatments) const {
  std::vector<std::vector<double>> all = Family::shrinkage(raw, treatments);
  for (size_t k = 0; k < components(); ++k) {
    if (treatments[k].blurs(group().columns[0])) all[k] = {raw.sums[k * sums_size()] * blur()};
  }
  return all;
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
