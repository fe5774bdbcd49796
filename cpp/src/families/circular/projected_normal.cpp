// The angle of a Gaussian in the plane: its law, and its family, in which the radius is latent.

#include <algorithm>
#include <array>
#include <boost/math/tools/minima.hpp>
#include <cmath>

#include "bellmix/families.hpp"
#include "data/turns.hpp"
#include "families/circular/angle_family.hpp"
#include "families/circular/circular_law.hpp"
#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

using Pair = std::array<double, 2>;
using Factor = std::array<double, 3>;  // a packed lower triangle

Pair point_in(const Parameter& parameter) {
  if (finite_vector(parameter).size() != 2) fail("loc must have 2 entries, but has ", parameter.values.size());
  return {parameter.values[0], parameter.values[1]};
}

Factor factor_of(const ScaleMatrix& cov) {
  const std::vector<double>& factor = cov.factor();
  return cov.is_diagonal() ? Factor{factor[0], 0, factor[1]} : Factor{factor[0], factor[1], factor[2]};
}

// The Gaussian seen from axes that are turned towards its mean.
PlaneGaussian facing_the_mean(const Pair& loc, const Factor& factor) {
  const double length = std::hypot(loc[0], loc[1]);
  const Pair axis = length > 0 ? Pair{loc[0] / length, loc[1] / length} : Pair{1, 0};
  const Pair along = {axis[0] * factor[0] + axis[1] * factor[1], axis[1] * factor[2]};
  const Pair across = {axis[0] * factor[1] - axis[1] * factor[0], axis[0] * factor[2]};
  // The law has no scale, so the deviation along the mean is made 1.
  const double unit = std::hypot(along[0], along[1]);
  const double slope = along[0] / unit * (across[0] / unit) + along[1] / unit * (across[1] / unit);
  const double rest = factor[0] / unit * (factor[2] / unit);
  return {{length / unit, 0}, {1, -slope / rest, 1 / rest}};
}

class ProjectedNormalLaw final : public CircularLaw {
 public:
  ProjectedNormalLaw(const Pair& loc, ScaleMatrix cov, const Turn& turn)
      : CircularLaw(std::atan2(loc[1], loc[0]) * (turn.period / (2 * kPi)), turn),
        loc_(loc),
        cov_(std::move(cov)),
        plane_(facing_the_mean(loc, factor_of(cov_))) {
    if (plane_.loc[0] * std::hypot(1, plane_.whitener[1]) > 1e100 || !(std::abs(std::log10(plane_.whitener[2])) < 50)) {
      fail("cov is too small beside loc, or too near singular, to leave a density");
    }
  }

  std::string_view kind() const override { return "ProjectedNormal"; }
  // Its family works on axes that are not turned to the mean, and so loses the far tails.
  bool is_scored_by_family() const override { return false; }

  Parameters parameters() const override {
    return with_turn({{"loc", std::vector{loc_[0], loc_[1]}}, cov_.as_parameter("cov")});
  }

  void draw(Stream stream, size_t n, double* out) const override {
    const Scratch along(n);
    kernels().student_draws(stream.branch(0).key(), n, 0, 1, 0, along.data());
    kernels().student_draws(stream.branch(1).key(), n, 0, 1, 0, out);
    for (size_t i = 0; i < n; ++i) {
      out[i] = (out[i] - plane_.whitener[1] * along[i]) / plane_.whitener[2];
      along[i] += plane_.loc[0];
    }
    kernels().atan2(out, along.data(), n, out);
    place(n, out);
  }

  Resultant resultant() const override {
    if (plane_.loc[0] == 0) return {kNaN, 0, 1, turn()};
    const auto mean_of = [&](auto function) {
      return table().expectation([&](double offset, double /*log_density*/) { return function(offset * radians()); });
    };
    const double sine = mean_of([](double t) { return std::sin(t); });
    const double cosine = mean_of([](double t) { return std::cos(t); });
    const double lean = std::atan2(sine, cosine);
    return {wrapped(origin() + lean / radians(), turn()), std::min(std::hypot(sine, cosine), 1.0),
            mean_of([&](double t) { return 2 * square(std::sin((t - lean) / 2)); }), turn()};
  }

  // Brent's search places a smooth maximum to about 1e-8 of its width.
  std::vector<double> mode() const override {
    const auto [from, to] = table().around_peak();
    const auto depth = [&, start = from, width = to - from](double share) {
      double value = start + share * width;
      log_density_about_origin(&value, 1, &value);
      return -value;
    };
    return {wrapped(origin() + from + boost::math::tools::brent_find_minima(depth, 0.0, 1.0, 26).first * (to - from),
                    turn())};
  }

 private:
  void log_density_about_origin(const double* offsets, size_t n, double* out) const override {
    alignas(64) std::array<double, 2 * kBlockRows> unit{};
    const double log_radians = std::log(radians());
    for (size_t first = 0; first < n; first += kBlockRows) {
      const size_t count = std::min(kBlockRows, n - first);
      std::copy_n(offsets + first, count, unit.begin());
      kernels().unit_circle(turn().period, count, unit.data());
      kernels().projected_normal(plane_, unit.data(), &unit[kBlockRows], count, out + first, nullptr, nullptr);
      for (size_t i = first; i < first + count; ++i) out[i] += log_radians;
    }
  }

  // A long, thin Gaussian also peaks at both ends of its major axis.
  std::vector<double> landmarks() const override {
    const double axis = std::atan2(2 * cov_(0, 1), cov_(0, 0) - cov_(1, 1)) / 2 / radians();
    return {origin(), origin() + turn().period / 2, axis, axis + turn().period / 2};
  }

  Pair loc_;
  ScaleMatrix cov_;
  PlaneGaussian plane_;
};

// The plane is taken as (y, x), so that holding the first entry of the Cholesky factor fixes cov[1, 1].
// Coordinates: the mean, then that factor. Sums: the Kernels::full_moments of the latent point.
class ProjectedNormals final : public AngleFamily {
 public:
  ProjectedNormals(const GroupPointer& group, size_t components) : AngleFamily(group, components, 5) {
    const double length = std::min(1 / (column().spread * radians()), kLargest);
    for (size_t k = 0; k < components; ++k) {
      const double angle = column().centre * radians();
      std::ranges::copy(std::array{length * std::sin(angle), length * std::cos(angle), 1.0, 0.0, 1.0}, at(k));
    }
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<ProjectedNormals>(*this); }

  bool prepare() override {
    for (size_t k = 0; k < components(); ++k) {
      if (!(at(k)[2] > 0 && at(k)[4] > 0)) return false;
      double* c = at(k);
      const double longest = square(kLargest) * c[2];
      for (size_t i = 0; i < 2 && !is_held(k, kLoc); ++i) c[i] = std::clamp(c[i], -longest, longest);
      if (is_held(k, kWidth)) continue;
      c[3] = std::clamp(c[3], -kLargest * c[2], kLargest * c[2]);
      c[4] = std::clamp(c[4], least_rest(c[2], c[3]), kLargest * c[2]);
    }
    return true;
  }

  size_t free_parameters() const override { return 2 * (count_free(kLoc) + count_free(kWidth)); }

  Parameters parameters(size_t k) const override {
    const double* c = at(k);
    return with_turn({{"loc", std::vector{c[1], c[0]}},
                      {"cov", {square(c[3]) + square(c[4]), c[2] * c[3], c[2] * c[3], square(c[2])}, {2, 2}}});
  }

  void assign(size_t k, const Parameter& parameter) override {
    if (parameter.name == "loc") return void(std::ranges::reverse_copy(point_in(parameter), at(k)));
    const ScaleMatrix cov(parameter, 2);
    const Factor factor = factor_of(cov);
    at(k)[2] = std::sqrt(cov(1, 1));
    at(k)[3] = cov(0, 1) / at(k)[2];
    at(k)[4] = factor[0] * factor[2] / at(k)[2];
  }

  size_t own_columns() const override { return 5 + 2 * components(); }

  void add_observed(size_t rows, double* x, double* joint) const override {
    kernels().unit_circle(period(), rows, x);
    std::swap_ranges(x, x + rows, x + kBlockRows);
    double* own = x + 2 * kBlockRows;
    const double log_radians = std::log(radians());
    for (size_t k = 0; k < components(); ++k) {
      double* radius = x + (5 + 2 * k) * kBlockRows;
      kernels().projected_normal(plane(k), x, x + kBlockRows, rows, own, radius, radius + kBlockRows);
      for (size_t i = 0; i < rows; ++i) joint[k * kBlockRows + i] += own[i] + log_radians;
    }
  }

  size_t sums_size() const override { return 6; }

  void accumulate_observed(size_t rows, double* x, const double* responsibilities, double* sums) const override {
    double* point = x + 2 * kBlockRows;
    double* uncertain = x + 4 * kBlockRows;
    for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
      const double* weights = responsibilities + k * kBlockRows;
      const double* radius = x + (5 + 2 * k) * kBlockRows;
      for (size_t i = 0; i < rows; ++i) {
        point[i] = radius[i] * x[i];
        point[kBlockRows + i] = radius[i] * x[kBlockRows + i];
        uncertain[i] = weights[i] * radius[kBlockRows + i];
      }
      kernels().full_moments(point, 2, rows, at(k), weights, weights, sums, nullptr);
      std::array<double, 6> along_rays{};
      kernels().full_moments(x, 2, rows, zero_column(), uncertain, weights, along_rays.data(), nullptr);
      for (size_t i = 3; i < 6; ++i) sums[i] += along_rays[i];
    }
  }

  // The second coordinate is regressed on the first. A bold step lets the first's deviation move, and rescales it back.
  void maximise(FamilySums statistics, Step step, double* next) const override {
    for (size_t k = 0; k < components(); ++k, next += stride()) {
      const double* sums = statistics.sums + k * sums_size();
      if (!(sums[0] > kEmptyTotal)) continue;
      const Pair shift = is_held(k, kLoc) ? Pair{0, 0} : Pair{sums[1] / sums[0], sums[2] / sums[0]};
      next[0] += shift[0];
      next[1] += shift[1];
      if (is_held(k, kWidth)) continue;
      const double first = sums[3] / sums[0] - square(shift[0]);
      const double cross = sums[4] / sums[0] - shift[0] * shift[1];
      const double second = sums[5] / sums[0] - square(shift[1]);
      if (!(first > 0)) continue;
      const double slope = cross / first;
      const double rest = std::sqrt(second - cross * slope);
      // Stopping short of a bound keeps the step from lowering the likelihood.
      if (!(rest >= least_rest(1, slope) && std::max(rest, std::abs(slope)) <= kLargest)) continue;
      next[3] = slope;
      next[4] = rest;
      if (step == Step::plain || is_held(k, kLoc)) continue;
      for (const size_t i : {0, 1, 4}) next[i] /= std::sqrt(first);
    }
  }

  void gradient(FamilySums statistics, double* out) const override {
    for (size_t k = 0; k < components(); ++k, out += stride()) {
      const double* sums = statistics.sums + k * sums_size();
      const PlaneGaussian gaussian = plane(k);
      const double* w = gaussian.whitener;
      const double second = w[1] * sums[1] + w[2] * sums[2];
      out[0] = w[0] * w[0] * sums[1] + w[1] * second;
      out[1] = w[2] * second;
      factor_gradient(w, sums + 3, sums[0], 2, out + 2);
    }
  }

 private:
  // The likelihood can be highest at a singular cov, or at a point. These bounds leave a law that can be written out.
  static constexpr double kLargest = 1e15;
  static double least_rest(double first, double slope) { return 1e-6 * std::max(first, std::abs(slope)); }

  PlaneGaussian plane(size_t k) const {
    const double* c = at(k);
    return {{c[0], c[1]}, {1 / c[2], -c[3] / (c[2] * c[4]), 1 / c[4]}};
  }

  double variance(size_t k) const override {
    const PlaneGaussian turned = facing_the_mean({at(k)[0], at(k)[1]}, {at(k)[2], at(k)[3], at(k)[4]});
    return (1 + square(turned.whitener[1])) / square(turned.whitener[2]) / (1 + square(turned.loc[0]));
  }
};

LawPointer make_law(const Parameters& parameters) {
  allow_only(parameters, {"loc", "cov", "period", "low"});
  return std::make_shared<ProjectedNormalLaw>(point_in(parameter_named(parameters, "loc")),
                                              ScaleMatrix(parameter_named(parameters, "cov"), 2),
                                              resolve_turn(circle_in(parameters), 0, false, "loc"));
}

constexpr std::array kRoles = {ParameterRole{"loc", Role::location}, ParameterRole{"cov", Role::matrix}};

}  // namespace

extern const FamilyDescriptor kUniform;
extern constexpr FamilyDescriptor kProjectedNormal{
    .name = "projected_normal",
    .sequence = {"ProjectedNormal", kRoles, make_law},
    .geometry = Geometry::circle,
    .make = make_family<ProjectedNormals>,
    .search_cost = [](const Group& /*group*/, size_t components) { return 20 * real(components); },
    .has_prior = false,
    .background = &kUniform};

ProjectedNormal::ProjectedNormal(const std::vector<double>& loc, std::vector<double> cov, const Circle& circle)
    : Distribution(make_law(with_circle({{"loc", loc}, square_or_diagonal("cov", std::move(cov), 2)}, circle))) {}

}  // namespace bellmix
