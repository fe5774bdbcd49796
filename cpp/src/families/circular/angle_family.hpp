#pragma once

#include "contracts/family.hpp"
#include "data/turns.hpp"

namespace bellmix {

// What the families of directions share: the turn, which is 2 pi on a sphere, the test of a component's width, and
// missing directions, which add nothing. A subclass sees only blocks without gaps.
class AngleFamily : public Family {
 public:
  Symptoms symptoms(size_t k, const double* weights) const override;
  void add_redundant_columns(std::vector<size_t>& columns) const override;

  // The log prior is -a log(1 + spread^2 / variance), which is scale-free for narrow components. A component's
  // shrinkage is its summed blur.
  double apply_prior(FamilySums raw, EditedSums out) override;
  // On a sphere, each row gives the one spread at least two residuals.
  double rows_needed() const override { return kRowsToDetermine / std::min(dimensions(), 2.0); }
  std::vector<double> deviations(FamilySums raw, size_t k) const override;
  double gain_of_release(FamilySums raw, size_t k) const override;
  std::vector<std::vector<double>> shrinkage(FamilySums raw, std::span<const Treatment> treatments) const override;

  size_t scratch_size() const final { return (2 + components() + own_columns()) * kBlockRows; }
  void add_log_densities(Block& block, double* scratch, double* joint) const final;
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const final;

 protected:
  AngleFamily(const GroupPointer& group, size_t components, size_t stride)
      : Family(group, components, stride), ones_(std::max<size_t>(width(), 2), 1.0) {}

  // The order of the kind's parameters.
  enum ParameterIndex : std::uint8_t { kLoc, kWidth };

  // The block columns at x, whose first ones hold the angles, or the unit vectors on a sphere.
  virtual size_t own_columns() const = 0;
  virtual void add_observed(size_t rows, double* x, double* joint) const = 0;
  virtual void accumulate_observed(size_t rows, double* x, const double* responsibilities, double* sums) const = 0;
  // Roughly, in squared radians.
  virtual double variance(size_t k) const = 0;
  // For a family with a prior: the mean squared offset of a component's rows from their mean, in each dimension.
  virtual double raw_variance(FamilySums /*raw*/, size_t /*k*/) const { return kNaN; }
  // What the prior adds to the sum of those squares, wherever the mean is.
  static double prior_squares(FamilySums statistics, size_t k) {
    return statistics.extras != nullptr ? statistics.extras[k] : 0;
  }

  // In squared radians. Under the score, each log-density is lower by this over twice the variance.
  double blur() const { return square(column().ties.blur * radians()); }
  double scored_blur() const { return group().settings.objective == Objective::score ? blur() : 0; }
  double dimensions() const { return is_angle() ? 1 : real(width() - 1); }
  bool is_angle() const { return !group().settings.multivariate; }
  const ColumnProfile& column() const { return group().profiles[0]; }
  double period() const { return column().turn.period; }
  // In one of the user's units.
  double radians() const { return 2 * kPi / period(); }
  const double* ones() const { return ones_.data(); }
  Parameters with_turn(Parameters parameters) const {
    return with_circle(std::move(parameters), {period(), column().turn.low});
  }

 private:
  std::vector<double> ones_;
};

}  // namespace bellmix
