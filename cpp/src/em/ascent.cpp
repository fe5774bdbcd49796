#include "em/ascent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bellmix {
namespace {

// The first steps are long and far from quadratic, so EM takes them alone.
constexpr size_t kWarmUp = 2;
// A direction that no step has explored yet is assumed to be up to this many EM steps long.
constexpr double kUnseenSlowness = 30;

constexpr double kSame = 1e-11;
constexpr size_t kWide = 1000;  // coordinates

}  // namespace

Ascent::Ascent(Model start, const Source& source, bool accelerate)
    : model_(std::move(start)), source_(&source), accelerate_(accelerate), trial_(model_.coordinate_count()) {
  source_->statistics(model_, {}, statistics_);
  evaluation_ = model_.evaluate(statistics_);
  ++passes_;
  if (accelerate_) plan(false);
}

bool Ascent::try_point(const std::vector<double>& coordinates) {
  if (!model_.write(coordinates.data())) return false;
  source_->statistics(model_, {}, trial_statistics_);
  trial_evaluation_ = model_.evaluate(trial_statistics_);
  ++passes_;
  return true;
}

// Keeps the point unless it is lower.
bool Ascent::try_along(const std::vector<double>& direction, double length) {
  for (size_t i = 0; i < trial_.size(); ++i) trial_[i] = here_.at[i] + length * direction[i];
  return try_point(trial_) && trial_evaluation_.value() >= evaluation_.value() - evaluation_.error;
}

bool Ascent::extrapolate() {
  if (iterations_ < kWarmUp) return false;
  const double em_slope = dot(here_.gradient, here_.em_step);
  const double slope = dot(here_.gradient, direction_);
  if ((quasi_newton_.is_empty() && stretch_ == 1) || !(em_slope > evaluation_.error)) return false;
  const double length = std::min(stretch_, reach_ * em_slope / slope);
  if (try_along(direction_, length)) {
    if (length < stretch_) reach_ *= 4;
    return true;
  }
  const double worth = length * slope / em_slope;
  reach_ = std::max(worth / 4, 2.0);
  stretch_ = 1;
  if (worth > 6 && try_along(direction_, length / 4)) return true;
  quasi_newton_.forget();
  return false;
}

bool Ascent::plain_step() {
  if (accelerate_) {
    model_.write(here_.at.data());
  } else {
    here_.at.resize(trial_.size());
    model_.read(here_.at.data());
  }
  model_.maximise(statistics_, Step::plain, trial_.data());
  has_failed_ = !try_point(trial_);
  // Rounding a location can leave rows far outside a component that has no spread.
  if (!has_failed_ && trial_evaluation_.value() > -kInf) return true;
  model_.write(here_.at.data());
  return false;
}

void Ascent::step() {
  if (is_fixed_) return void(++iterations_);
  const bool bold = accelerate_ && (extrapolate() || try_along(here_.em_step, 1));
  if (!bold && !plain_step()) {
    fall_ = kInf;
    remaining_gain_ = 0;
    return;
  }
  const double gain = trial_evaluation_.value() - evaluation_.value();
  const double rate = std::abs(gain / std::exchange(last_gain_, gain));
  std::swap(statistics_, trial_statistics_);
  evaluation_ = trial_evaluation_;
  ++iterations_;
  if (accelerate_) plan(true);
  // Where no step rises, none is left to take.
  const bool stuck = accelerate_ && !bold && gain <= evaluation_.error;
  if (stuck) remaining_gain_ = 0;
  fall_ = stuck ? std::max(-gain - evaluation_.error, 0.0) : 0;
  // Aitken's estimate: the gains of plain steps shrink geometrically.
  if (!accelerate_) {
    const bool still = std::abs(gain) <= evaluation_.error;
    record_estimate(still ? 0 : (rate < 1 ? 2 * std::abs(gain) / (1 - rate) : kInf), still);
  }
}

void Ascent::record_estimate(double estimate, bool certain) {
  remaining_gain_ = certain ? estimate : std::max(estimate, last_estimate_);
  last_estimate_ = estimate;
}

// With every row in one component, the M-step is exact and repeats itself. Wide gradients cost more than such a pass.
bool Ascent::is_crisp_and_wide() const { return statistics_.log_certainty() >= -kSame && trial_.size() >= kWide; }

bool Ascent::is_fixed_point() const {
  double moved = 0;
  for (size_t i = 0; i < trial_.size(); ++i) moved += square(here_.em_step[i] - here_.at[i]);
  return moved < square(kSame);
}

void Ascent::plan(bool moved) {
  std::swap(here_, before_);
  for (auto* vector : {&here_.at, &here_.gradient, &here_.em_step}) vector->resize(trial_.size());
  model_.read(here_.at.data());
  model_.maximise(statistics_, Step::bold, here_.em_step.data());
  is_fixed_ = is_crisp_and_wide() && is_fixed_point();
  const bool skips_gradient = is_fixed_ || (is_crisp_and_wide() && !moved);
  if (skips_gradient) {
    std::ranges::fill(here_.gradient, 0.0);
  } else {
    model_.gradient(statistics_, here_.gradient.data());
  }
  for (size_t i = 0; i < trial_.size(); ++i) {
    here_.em_step[i] -= here_.at[i];
    if (here_.em_step[i] == 0) here_.gradient[i] = 0;
  }
  if (skips_gradient) return record_estimate(is_fixed_ ? 0 : kInf, true);
  const bool convex = moved && iterations_ >= kWarmUp && !quasi_newton_.learn(before_, here_);
  stretch_ = convex ? std::min(2 * stretch_, 1e6) : 1;
  quasi_newton_.direction(here_, direction_);
  const double em_slope = std::abs(dot(here_.gradient, here_.em_step));
  double slope = dot(here_.gradient, direction_);
  if (!(slope > 0)) {
    quasi_newton_.forget();
    direction_ = here_.em_step;
    slope = em_slope;
  }
  // A quadratic gains half its slope, so these estimates carry a factor of two to spare.
  const double slowness = std::max(quasi_newton_.slowness(), kUnseenSlowness) * (convex ? 100 : 1);
  record_estimate(std::max(slope, em_slope * slowness), (moved || em_slope == 0) && em_slope < evaluation_.error / 16);
}

}  // namespace bellmix
