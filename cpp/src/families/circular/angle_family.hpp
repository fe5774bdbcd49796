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
