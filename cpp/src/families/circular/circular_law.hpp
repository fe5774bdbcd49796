#pragma once

#include <vector>

#include "families/circular/arc_table.hpp"

namespace bellmix {

// A law of one angle with a smooth density. A subclass gives that density about an origin, and gets the rest.
class CircularLaw : public Law {
 public:
  void log_density(const double* x, size_t n, double* out) const override;
  void tail(Side side, const double* x, size_t n, double* out) const override;
  void quantile(Side side, const double* p, size_t n, double* out) const override;
  double arc_mass(double start, double end) const override { return table().arc_mass(start, end); }
  std::vector<double> mode() const override { return {origin_}; }
  double entropy() const override;

 protected:
  CircularLaw(double origin, const Turn& turn);

  const Turn& turn() const { return turn_; }
  double origin() const { return origin_; }
  // In one of the user's units.
  double radians() const { return 2 * kPi / turn_.period; }
  const ArcTable& table() const;
  Parameters with_turn(Parameters parameters) const;
  // Turns offsets from the origin, in radians, into angles.
  void place(size_t n, double* offsets) const;

  // At offsets from the origin in the user's unit, of up to about 0.6 turns. May work in place.
  virtual void log_density_about_origin(const double* offsets, size_t n, double* out) const = 0;
  virtual std::vector<double> landmarks() const { return {origin_, origin_ + turn_.period / 2}; }
  void far_log_tail(Side side, const double* x, size_t n, double* out) const override;

 private:
  Turn turn_;
  double origin_;
  Lazy<ArcTable> table_;
};

// Wraps angles into the turn, but leaves its far end, where the cdf is 1.
void wrap_closed(const Turn& turn, const double* x, size_t n, double* out);

}  // namespace bellmix
