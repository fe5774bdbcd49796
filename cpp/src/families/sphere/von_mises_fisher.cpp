#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "contracts/law.hpp"
#include "families/circular/directional.hpp"
#include "special/bessel.hpp"
#include "support/arguments.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Beyond this, a law is a point to double precision.
constexpr double kLargestKappa = 1e300;

class VonMisesFisherLaw final : public Law {
 public:
  VonMisesFisherLaw(std::vector<double> loc, double kappa)
      : Law({loc.size(), true}), loc_(std::move(loc)), kappa_(kappa) {}

  std::string_view kind() const override { return "VonMisesFisher"; }
  Parameters parameters() const override { return {{"loc", loc_}, {"kappa", kappa_}}; }

  // A versine from Wood's method, and a direction that is uniform across the mean.
  void draw(Stream stream, size_t n, double* out) const override {
    const size_t d = loc_.size();
    const Scratch versines(n);
    draw_versines(stream.branch(0), n, versines.data());
    kernels().student_draws(stream.branch(1).key(), n * d, 0, 1, 0, out);
    for (size_t i = 0; i < n; ++i, out += d) {
      // In few dimensions, a draw can lie so near the mean that one projection leaves some of it.
      for (int repeat = 0; repeat < (d < 8 ? 2 : 1); ++repeat) {
        kernels().add_multiple(-kernels().dot(out, loc_.data(), d), loc_.data(), d, out);
      }
      const double across = std::sqrt(versines[i] * (2 - versines[i]) / kernels().dot(out, out, d));
      for (size_t j = 0; j < d; ++j) out[j] = out[j] * across + (1 - versines[i]) * loc_[j];
    }
  }

  std::vector<double> mean() const override {
    std::vector<double> mean = loc_;
    const double length = mean_resultant(kappa_, dim()).ratio;
    for (double& entry : mean) entry *= length;
    return mean;
  }

  std::vector<double> covariance() const override {
    const size_t d = loc_.size();
    const Spread own = spread();
    std::vector<double> matrix(d * d);
    for (size_t i = 0; i < d; ++i) {
      for (size_t j = 0; j < d; ++j) matrix[i * d + j] = covariance_at(own, i, j);
    }
    return matrix;
  }

  std::vector<double> variances() const override {
    const Spread own = spread();
    std::vector<double> each(loc_.size());
    for (size_t j = 0; j < each.size(); ++j) each[j] = covariance_at(own, j, j);
    return each;
  }

  std::vector<double> mode() const override { return loc_; }

  double entropy() const override {
    return kappa_ < kInf ? kappa_ * mean_resultant(kappa_, dim()).complement - log_peak_on_sphere(kappa_, dim())
                         : -kInf;
  }

 private:
  double dim() const { return real(loc_.size()); }

  // The variance is A / kappa across the mean, and A' along it.
  struct Spread {
    double across;
    double along;
  };

  Spread spread() const {
    const BesselRatio a = mean_resultant(kappa_, dim());
    const double across = kappa_ > 1e-100 ? a.ratio / kappa_ : 1 / dim();
    return {across, a.complement < 1e-8 ? a.complement / kappa_ : a.complement * (1 + a.ratio) - (dim() - 1) * across};
  }

  double covariance_at(const Spread& own, size_t i, size_t j) const {
    return own.across * ((i == j ? 1 : 0) - loc_[i] * loc_[j]) + own.along * (loc_[i] * loc_[j]);
  }

  // Wood (1994), rewritten in 1 - cosine so that nothing cancels at large kappa. Over half of the proposals pass.
  void draw_versines(Stream stream, size_t n, double* out) const {
    const double kappa = std::min(kappa_, kLargestKappa);
    const double half = (dim() - 1) / 2;
    const double b = half / (kappa + std::hypot(kappa, half));
    const double typical = 2 * b / (1 + b);
    const Scratch draws(3 * n);
    double* odds = draws.data();
    double* other = odds + n;
    double* log_uniform = other + n;
    std::fill_n(out, n, typical);
    for (size_t done = 0, round = 0; done < n && round < 200; ++round) {
      const size_t count = n - done;
      kernels().log_gamma_draws(stream.branch(3 * round).key(), count, half, odds);
      kernels().log_gamma_draws(stream.branch(3 * round + 1).key(), count, half, other);
      kernels().uniform_draws(stream.branch(3 * round + 2).key(), count, log_uniform);
      kernels().log(log_uniform, count, log_uniform);
      kernels().add_multiple(-1, other, count, odds);
      kernels().exp(odds, count, odds);
      for (size_t i = 0; i < count; ++i) {
        odds[i] = 2 * b * odds[i] / (1 + b * odds[i]);
        other[i] = (1 + odds[i] / typical - odds[i]) / (2 - typical);
      }
      kernels().log(other, count, other);
      for (size_t i = 0; i < count; ++i) {
        if (kappa * (typical - odds[i]) + 2 * half * other[i] >= log_uniform[i])
          out[done++] = kappa_ < kInf ? odds[i] : 0;
      }
    }
  }

  std::vector<double> loc_;
  double kappa_;
};

LawPointer make_law(const Parameters& parameters) {
  allow_only(parameters, {"loc", "kappa"});
  return std::make_shared<VonMisesFisherLaw>(unit_vector(parameter_named(parameters, "loc")),
                                             non_negative_number(parameter_named(parameters, "kappa")));
}

}  // namespace

extern constexpr FamilyDescriptor kVonMisesFisher{
    .name = "von_mises_fisher",
    .table = {"VonMisesFisher", kDirectionalRoles, make_law},
    .geometry = Geometry::sphere,
    .profile = [](const Overview& data, Group& group) { group.profiles = profile_sphere(data); },
    .make = make_directional,
    .search_cost = directional_search_cost};

VonMisesFisher::VonMisesFisher(const std::vector<double>& loc, double kappa)
    : Distribution(make_law({{"loc", loc}, {"kappa", kappa}})) {}

}  // namespace bellmix
