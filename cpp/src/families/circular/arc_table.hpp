#pragma once

#include <functional>
#include <vector>

#include "contracts/law.hpp"

namespace bellmix {

// The masses of arcs under any circular density, to full relative accuracy.
//
// The turn is cut into panels on which an 8-point Gauss rule is exact to rounding. The mass up to an angle is that of
// the whole panels before it, plus the rule on the rest. Nothing is subtracted, so no tail or short arc cancels.
class ArcTable {
 public:
  // Takes offsets from `origin` in the user's unit, which keep their digits at a narrow peak. May work in place.
  using LogDensity = std::function<void(const double*, size_t, double*)>;

  // Any narrow peak or trough must lie at one of the `landmarks`, which are angles.
  ArcTable(LogDensity log_density, double origin, const Turn& turn, std::vector<double> landmarks);

  // Angles lie in the closed turn, or are NaN.
  void tail(Side side, const double* x, size_t n, double* out) const;
  double log_tail(Side side, double x) const;
  double arc_mass(double start, double end) const;
  // The panel in which a tail reaches mass p, and a guess within it.
  void bracket(Side side, double p, double& low, double& high, double& guess) const;
  // The mean of function(offset, log density).
  double expectation(const std::function<double(double, double)>& function) const;
  // The offsets on either side of the knot with the highest density.
  std::pair<double, double> around_peak() const;

 private:
  struct Knot {
    double angle;
    double offset;
    double log_density;
  };
  struct Panel {
    double log_mass;
    double mass;
    bool steep;  // too steep for the rule; its mass underflows, or it is one double wide
  };

  Knot knot_at(double angle) const;
  void add_panels(const Knot& start, const Knot& end);
  size_t panel_of(double angle) const;
  // The rule on [offset[i], offset[i] + width[i]], with widths of either sign.
  void integrate(const double* offset, const double* width, size_t n, double* mass) const;
  double log_mass_between(const Knot& start, const Knot& end) const;
  const std::vector<double>& masses(Side side) const { return side == Side::lower ? below_ : above_; }

  LogDensity log_density_;
  double origin_;
  Turn turn_;
  std::vector<Knot> knots_;
  std::vector<double> angles_;  // of the knots, for searching
  std::vector<Panel> panels_;
  std::vector<double> below_;  // the mass on each side of each knot, and its log
  std::vector<double> above_;
  std::vector<double> log_below_;
  std::vector<double> log_above_;
};

}  // namespace bellmix
