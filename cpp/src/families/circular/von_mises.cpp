#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "data/turns.hpp"
#include "families/circular/circular_law.hpp"
#include "families/circular/directional.hpp"
#include "special/bessel.hpp"
#include "summaries/angle_blocks.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

class VonMisesLaw : public CircularLaw {
 public:
  VonMisesLaw(double kappa, double loc, const Turn& turn)
      : CircularLaw(loc, turn), kappa_(kappa), log_peak_(log_peak_on_sphere(kappa, 2) + std::log(radians())) {}

  std::string_view kind() const override { return "VonMises"; }
  Parameters parameters() const override { return with_turn({{"kappa", kappa_}, {"loc", origin()}}); }

  void log_density(const double* x, size_t n, double* out) const override {
    const double loc = origin();
    kernels().von_mises_log_density(x, n, {&loc}, turn().period, {&kappa_}, {&log_peak_}, out);
  }

  void draw(Stream stream, size_t n, double* out) const override {
    kernels().von_mises_draws(stream.key(), n, std::min(kappa_, 1e307), out);
    place(n, out);
  }

  Resultant resultant() const override {
    const BesselRatio length = mean_resultant(kappa_, 2);
    return {kappa_ > 0 ? origin() : kNaN, length.ratio, length.complement, turn()};
  }

  double entropy() const override { return kappa_ * mean_resultant(kappa_, 2).complement - log_peak_; }

 protected:
  void log_density_about_origin(const double* offsets, size_t n, double* out) const override {
    kernels().von_mises_log_density(offsets, n, {zero_column()}, turn().period, {&kappa_}, {&log_peak_}, out);
  }

 private:
  double kappa_;
  double log_peak_;
};

// Infinite kappa.
class PointOnCircle final : public VonMisesLaw {
 public:
  PointOnCircle(double loc, const Turn& turn) : VonMisesLaw(kInf, loc, turn) {}

  bool is_scored_by_family() const override { return false; }

  void log_density(const double* x, size_t n, double* out) const override {
    kernels().wrap(x, n, turn().low, turn().period, out);
    std::transform(out, out + n, out, [&](double a) { return std::isnan(a) ? a : (a == origin() ? kInf : -kInf); });
  }

  void tail(Side side, const double* x, size_t n, double* out) const override {
    wrap_closed(turn(), x, n, out);
    std::transform(out, out + n, out,
                   [&](double a) { return std::isnan(a) ? a : ((a >= origin()) == (side == Side::lower) ? 1 : 0); });
  }

  void quantile(Side side, const double* p, size_t n, double* out) const override {
    std::transform(p, p + n, out, [&](double mass) {
      if (mass != 0 && mass != 1) return mass > 0 && mass < 1 ? origin() : kNaN;
      return turn().low + ((mass == 1) == (side == Side::lower) ? turn().period : 0);
    });
  }

  double arc_mass(double start, double end) const override { return start <= origin() && origin() < end ? 1 : 0; }
  void draw(Stream /*stream*/, size_t n, double* out) const override { std::fill_n(out, n, origin()); }
  double entropy() const override { return -kInf; }

 private:
  void far_log_tail(Side side, const double* x, size_t n, double* out) const override {
    Law::far_log_tail(side, x, n, out);  // NOLINT(bugprone-parent-virtual-call): a point has no table
  }
};

LawPointer make_von_mises(const Parameters& parameters) {
  allow_only(parameters, {"kappa", "loc", "period", "low"});
  const double kappa = non_negative_number(parameter_named(parameters, "kappa"));
  const double loc = finite_number(parameter_named(parameters, "loc"));
  const Turn turn = turn_about(loc, circle_in(parameters));
  if (kappa == kInf) return std::make_shared<PointOnCircle>(loc, turn);
  return std::make_shared<VonMisesLaw>(kappa, loc, turn);
}

// From the resultant. It gives nothing for angles that are nearly equal, have hardly a direction, or lie many turns
// away.
std::optional<Distribution> closed_form(const DataView& x, bool /*multivariate*/, const Circle& circle) {
  AngleBlocks::Range range;
  const double period = range.turn(circle).period;
  const Resultant found = resultant_of({x, std::nullopt}, 0, period, range);
  if (!(found.variance > 1e-8 && found.length > 1e-3 && range.largest() < 1e6 * period)) return std::nullopt;
  const Turn turn = range.turn(circle, "X");
  const double order = 1;
  double kappa = 0;
  kernels().bessel_ratio_inverse(&found.length, &found.variance, 1, {&order}, &kappa);
  return VonMises(kappa, without_rounding_below(found.direction, turn, found.length), {turn.period, turn.low});
}

}  // namespace

extern const FamilyDescriptor kUniform;
extern constexpr FamilyDescriptor kVonMises{.name = "von_mises",
                                            .sequence = {"VonMises", kDirectionalRoles, make_von_mises},
                                            .geometry = Geometry::circle,
                                            .make = make_directional,
                                            .search_cost = directional_search_cost,
                                            .background = &kUniform,
                                            .closed_form = closed_form};

VonMises::VonMises(double kappa, double loc, const Circle& circle)
    : Distribution(make_von_mises(with_circle({{"kappa", kappa}, {"loc", loc}}, circle))) {}

VonMises VonMises::from_gaussian(const std::vector<double>& loc_xy, double sigma, const Circle& circle) {
  const Parameter centre("loc_xy", loc_xy);
  if (finite_vector(centre).size() != 2) fail("loc_xy must have 2 entries, but has ", loc_xy.size());
  const double kappa = std::hypot(loc_xy[0], loc_xy[1]) / finite_positive_number({"sigma", sigma}) / sigma;
  return VonMises(kappa, std::atan2(loc_xy[1], loc_xy[0]) * (circle.period.value_or(2 * kPi) / (2 * kPi)), circle);
}

}  // namespace bellmix
