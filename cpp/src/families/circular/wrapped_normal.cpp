// The Gaussian wrapped around the circle: its law, and its family, in which the number of windings is latent.

#include <algorithm>
#include <array>
#include <cmath>

#include "bellmix/families.hpp"
#include "data/turns.hpp"
#include "families/circular/angle_family.hpp"
#include "families/circular/circular_law.hpp"
#include "support/arguments.hpp"

namespace bellmix {
namespace {

class WrappedNormalLaw final : public CircularLaw {
 public:
  WrappedNormalLaw(double loc, double scale, const Turn& turn)
      : CircularLaw(loc, turn), scale_(scale), sigma_(std::min(scale * radians(), 1e4)) {}

  std::string_view kind() const override { return "WrappedNormal"; }
  Parameters parameters() const override { return with_turn({{"loc", origin()}, {"scale", scale_}}); }

  void draw(Stream stream, size_t n, double* out) const override {
    kernels().student_draws(stream.key(), n, 0, sigma_, 0, out);
    place(n, out);
  }

  Resultant resultant() const override {
    return {origin(), std::exp(-square(sigma_) / 2), -std::expm1(-square(sigma_) / 2), turn()};
  }

  // A narrow one is the Gaussian to rounding, and may be too narrow for the table's nodes.
  double entropy() const override {
    return sigma_ < 0.3 ? (1 + kLogTwoPi) / 2 + std::log(scale_) : CircularLaw::entropy();
  }

 private:
  void log_density_about_origin(const double* offsets, size_t n, double* out) const override {
    kernels().turn_offsets(offsets, n, {zero_column()}, turn().period, radians(), out);
    kernels().wrapped_normal(out, n, sigma_, out, nullptr, nullptr);
    const double log_radians = std::log(radians());
    for (size_t i = 0; i < n; ++i) out[i] += log_radians;
  }

  double scale_;
  double sigma_;  // in radians
};

// Coordinates: the mean in the user's unit, and the scale in radians.
// Sums: of the responsibilities, and of those times the kernel's shift and excess.
class WrappedNormals final : public AngleFamily {
 public:
  WrappedNormals(const GroupPointer& group, size_t components) : AngleFamily(group, components, 2) {
    for (size_t k = 0; k < components; ++k) {
      at(k)[0] = column().centre;
      at(k)[1] = std::min(column().spread * radians(), 2.0);
    }
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<WrappedNormals>(*this); }

  bool prepare() override {
    for (size_t k = 0; k < components(); ++k) {
      if (!(sigma(k) > 0)) return false;
      if (!is_held(k, kWidth)) at(k)[1] = bounded(sigma(k));
    }
    return true;
  }

  Parameters parameters(size_t k) const override {
    return with_turn({{"loc", at(k)[0]}, {"scale", sigma(k) / radians()}});
  }
  size_t free_parameters() const override { return count_free(kLoc) + count_free(kWidth); }

  void assign(size_t k, const Parameter& parameter) override {
    if (parameter.name == "loc") at(k)[0] = finite_number(parameter);
    if (parameter.name == "scale") at(k)[1] = std::min(finite_positive_number(parameter) * radians(), 1e4);
  }

  size_t own_columns() const override { return 2 + 2 * components(); }

  void add_observed(size_t rows, double* x, double* joint) const override {
    double* own = x + kBlockRows;
    const double log_radians = std::log(radians());
    for (size_t k = 0; k < components(); ++k) {
      double* shift = x + (2 + 2 * k) * kBlockRows;
      kernels().turn_offsets(x, rows, {at(k)}, period(), radians(), own);
      kernels().wrapped_normal(own, rows, sigma(k), own, shift, shift + kBlockRows);
      const double offset = log_radians - (scored_blur() > 0 ? scored_blur() / variance(k) / 2 : 0);
      for (size_t i = 0; i < rows; ++i) joint[k * kBlockRows + i] += own[i] + offset;
    }
  }

  size_t sums_size() const override { return 3; }

  void accumulate_observed(size_t rows, double* x, const double* responsibilities, double* sums) const override {
    std::fill_n(x + kBlockRows, rows, 1.0);
    for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
      const double* weights = responsibilities + k * kBlockRows;
      sums[0] += kernels().dot(weights, x + kBlockRows, rows);
      kernels().cross_products(weights, 1, x + (2 + 2 * k) * kBlockRows, 2, rows, sums + 1, 0);
    }
  }

  void maximise(FamilySums statistics, Step step, double* next) const override {
    for (size_t k = 0; k < components(); ++k, next += stride()) {
      const double* sums = statistics.sums + k * sums_size();
      if (!(sums[0] > kEmptyTotal)) continue;
      double shift = is_held(k, kLoc) ? 0 : sums[1] / sums[0];
      const double excess = sums[2] + prior_squares(statistics, k);
      double next_variance = variance(k) + excess / sums[0] - square(shift);
      if (step == Step::bold && sigma(k) > 1.8 && sigma(k) <= kWidest) {
        // EM crawls for a wide law. Fisher scoring on its first moment, whose information is 2, does not.
        const double length = std::exp(-variance(k) / 2);
        const double radial =
            is_held(k, kWidth) ? length : length - excess / sums[0] / (2 * length * square(variance(k)));
        const double tangential = shift / (2 * length * variance(k));
        shift = is_held(k, kLoc) ? 0 : std::atan2(tangential, radial);
        next_variance =
            -2 * std::log(std::clamp(is_held(k, kLoc) ? radial : std::hypot(radial, tangential), 1e-30, 0.4));
      }
      next[0] += shift / radians();
      if (!is_held(k, kWidth)) next[1] = bounded(std::sqrt(std::max(next_variance, 0.0)));
    }
  }

  void gradient(FamilySums statistics, double* out) const override {
    for (size_t k = 0; k < components(); ++k) {
      const double* sums = statistics.sums + k * sums_size();
      out[2 * k] = sums[1] / variance(k) * radians();
      out[2 * k + 1] = (sums[2] + prior_squares(statistics, k)) / variance(k) / sigma(k);
    }
  }

 private:
  // Wider laws are uniform to 1e-13.
  static constexpr double kWidest = 8;

  double sigma(size_t k) const { return at(k)[1]; }
  double variance(size_t k) const override { return square(sigma(k)); }
  double raw_variance(FamilySums raw, size_t k) const override {
    const double* sums = raw.sums + k * sums_size();
    return std::max(variance(k) + sums[2] / sums[0] - square(sums[1] / sums[0]), 0.0);
  }
  double bounded(double scale) const { return std::clamp(scale, group().floor(0) * radians(), kWidest); }
};

LawPointer make_law(const Parameters& parameters) {
  allow_only(parameters, {"loc", "scale", "period", "low"});
  const double loc = finite_number(parameter_named(parameters, "loc"));
  const double scale = finite_positive_number(parameter_named(parameters, "scale"));
  return std::make_shared<WrappedNormalLaw>(loc, scale, turn_about(loc, circle_in(parameters)));
}

constexpr std::array kRoles = {ParameterRole{"loc", Role::location}, ParameterRole{"scale", Role::deviation}};

}  // namespace

extern const FamilyDescriptor kUniform;
extern constexpr FamilyDescriptor kWrappedNormal{
    .name = "wrapped_normal",
    .sequence = {"WrappedNormal", kRoles, make_law},
    .geometry = Geometry::circle,
    .make = make_family<WrappedNormals>,
    .search_cost = [](const Group& /*group*/, size_t components) { return 8 * real(components); },
    .background = &kUniform};

WrappedNormal::WrappedNormal(double loc, double scale, const Circle& circle)
    : Distribution(make_law(with_circle({{"loc", loc}, {"scale", scale}}, circle))) {}

}  // namespace bellmix
