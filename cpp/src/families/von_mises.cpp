#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "special/bessel.hpp"

namespace bellmix {
namespace {

class VonMisesLaw final : public Law {
 public:
  VonMisesLaw(double kappa, double loc, const Turn& turn)
      : Law({1, false, turn}),
        turn_(turn),
        kappa_(kappa),
        loc_(wrapped(loc, turn)),
        log_peak_(log_peak_on_sphere(kappa, 2) + std::log(2 * kPi / turn.period)) {}

  std::string_view kind() const override { return "VonMises"; }
  std::string_view family() const override { return kappa_ < kInf ? "von_mises" : ""; }

  Parameters parameters() const override {
    return {{"kappa", kappa_}, {"loc", loc_}, {"period", turn_.period}, {"low", turn_.low}};
  }

  void log_density(const double* x, size_t n, double* out) const override {
    if (kappa_ < kInf) return kernels().von_mises_log_density(x, n, loc_, turn_.period, kappa_, log_peak_, out);
    kernels().wrap(x, n, turn_.low, turn_.period, out);
    std::transform(out, out + n, out, [&](double a) { return std::isnan(a) ? a : (a == loc_ ? kInf : -kInf); });
  }

  void draw(Stream stream, size_t n, double* out) const override {
    if (kappa_ > 1e300) return void(std::fill_n(out, n, loc_));
    kernels().von_mises_draws(stream.key(), n, kappa_, out);
    const double per_radian = turn_.period / (2 * kPi);
    for (size_t i = 0; i < n; ++i) out[i] = loc_ + out[i] * per_radian;
    kernels().wrap(out, n, turn_.low, turn_.period, out);
  }

 private:
  Turn turn_;
  double kappa_;
  double loc_;
  double log_peak_;
};

LawPointer make_von_mises(const Parameters& parameters) {
  allow_only(parameters, {"kappa", "loc", "period", "low"});
  const double kappa = non_negative_number(parameter_named(parameters, "kappa"));
  const double loc = finite_number(parameter_named(parameters, "loc"));
  return std::make_shared<VonMisesLaw>(kappa, loc, resolve_turn(circle_in(parameters), std::abs(loc), loc <= 0, "loc"));
}

}  // namespace

extern constexpr KindEntry kVonMises{"VonMises", "von_mises", false, make_von_mises};

VonMises::VonMises(double kappa, double loc, const Circle& circle)
    : Distribution(make_von_mises(with_circle({{"kappa", kappa}, {"loc", loc}}, circle))) {}

}  // namespace bellmix
