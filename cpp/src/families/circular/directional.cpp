// Von Mises and von Mises-Fisher components, as unit vectors. kappa (cos t - 1) is -kappa / 2 times the squared chord,
// so the kernels of the spherical Gaussian serve, and tight data keep their digits. Broad components in many
// dimensions take plain inner products, at a third of the cost.

#include "families/circular/directional.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/turns.hpp"
#include "families/circular/angle_family.hpp"
#include "special/bessel.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Coordinates: the unit vector of the mean direction, then kappa. Sums: those of Kernels::diagonal_moments, of whose
// second moments only the total has a meaning.
class Directional final : public AngleFamily {
 public:
  Directional(const GroupPointer& group, size_t components)
      : AngleFamily(group, components, std::max<size_t>(group->columns.size(), 2) + 1), log_peaks_(components) {
    largest_kappa_ = column().floor > 0 ? 1 / square(group->floor(0) * radians()) : 1e300;
    for (size_t k = 0; k < components; ++k) {
      if (is_angle()) point_at(column().centre, at(k));
      for (size_t j = 0; !is_angle() && j < dim(); ++j) at(k)[j] = group->profiles[j].centre;
      at(k)[dim()] = std::min(1 / square(column().spread * radians()), largest_kappa_);
    }
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Directional>(*this); }

  bool prepare() override {
    for (size_t k = 0; k < components(); ++k) {
      double* mean = at(k);
      const double length = norm(mean);
      if (!(length > 0.1 && length < kInf) || std::isnan(kappa(k))) return false;
      // A vector that is already of unit length keeps its bits, so that preparing twice changes nothing.
      if (std::abs(length - 1) > 2 * real(dim()) * kEpsilon)
        std::for_each(mean, mean + dim(), [&](double& x) { x /= length; });
      if (!is_held(k, kWidth)) mean[dim()] = std::clamp(kappa(k), 0.0, largest_kappa_);
      log_peaks_[k] = kappa(k);
    }
    // An inner product errs by eps kappa, which this keeps near the rounding of the log-density itself.
    by_products_ = dim() > 3 && std::ranges::max(log_peaks_) < 100 * real(dim());
    log_peaks_on_sphere(log_peaks_.data(), components(), real(dim()), log_peaks_.data());
    const double log_radians = std::log(radians());
    for (size_t k = 0; k < components(); ++k) log_peaks_[k] += log_radians - kappa(k) * scored_blur() / 2;
    slopes_.resize(by_products_ ? components() * (dim() + 1) : 0);
    for (size_t k = 0; by_products_ && k < components(); ++k) {
      for (size_t j = 0; j < dim(); ++j) slopes_[k * dim() + j] = kappa(k) * at(k)[j];
      slopes_[components() * dim() + k] = log_peaks_[k] - kappa(k);
    }
    return true;
  }

  Parameters parameters(size_t k) const override {
    if (!is_angle()) return {{"loc", std::vector(at(k), at(k) + dim())}, {"kappa", kappa(k)}};
    const double loc =
        column().constant && !is_held(k, kLoc) ? column().centre : std::atan2(at(k)[1], at(k)[0]) / radians();
    return with_turn({{"kappa", kappa(k)}, {"loc", without_rounding_below(loc, column().turn)}});
  }

  void assign(size_t k, const Parameter& parameter) override {
    if (parameter.name == "kappa") return void(at(k)[dim()] = std::min(non_negative_number(parameter), 1e300));
    if (is_angle()) return point_at(finite_number(parameter), at(k));
    if (parameter.values.size() != dim()) fail("loc must have ", dim(), " entries, but has ", parameter.values.size());
    std::ranges::copy(unit_vector(parameter), at(k));
  }

  size_t free_parameters() const override { return count_free(kLoc) * (dim() - 1) + count_free(kWidth); }

  size_t own_columns() const override { return dim() + 1; }

  void add_observed(size_t rows, double* x, double* joint) const override {
    if (is_angle()) kernels().unit_circle(period(), rows, x);
    if (by_products_) {
      return kernels().linear_scores(x, dim(), rows, slopes_.data(), &slopes_[components() * dim()], components(),
                                     joint);
    }
    for (size_t k = 0; k < components(); ++k) {
      double* own = joint + k * kBlockRows;
      kernels().diagonal_distances(x, dim(), rows, at(k), ones(), {own, own, log_peaks_[k], -kappa(k) / 2});
    }
  }

  size_t sums_size() const override { return 1 + 2 * dim(); }

  void accumulate_observed(size_t rows, double* x, const double* responsibilities, double* sums) const override {
    if (by_products_) {
      std::fill_n(x + dim() * kBlockRows, rows, 1.0);
      return kernels().cross_products(responsibilities, components(), x, dim() + 1, rows, sums + 1, sums_size());
    }
    kernels().diagonal_moments(x, dim(), rows, {at(0), components(), stride(), sums_size()}, responsibilities, sums);
  }

  void finish_sums(double* sums) const override {
    for (size_t k = 0; by_products_ && k < components(); ++k, sums += sums_size()) {
      sums[0] = sums[1 + dim()];
      kernels().add_multiple(-sums[0], at(k), dim(), sums + 1);
      sums[1 + dim()] = -2 * kernels().dot(at(k), sums + 1, dim());
    }
  }

  void add_expected_sums(const double* totals, double* sums) const override {
    for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
      const double versine = totals[k] * mean_resultant(kappa(k), real(dim())).complement;
      sums[0] += totals[k];
      kernels().add_multiple(-versine, at(k), dim(), sums + 1);
      sums[1 + dim()] += 2 * versine;
    }
  }

  void maximise(FamilySums statistics, Step /*step*/, double* next) const override {
    const Scratch scratch(3 * components());
    double* ratios = scratch.data();
    double* complements = ratios + components();
    double* kappas = complements + components();
    for (size_t k = 0; k < components(); ++k) {
      const BesselRatio resultant = move_to_mean(statistics.sums + k * sums_size(), k, next + k * stride());
      const double rows = std::max(statistics.sums[k * sums_size()], kEmptyTotal);
      const double loss = std::min(prior_squares(statistics, k) / 2 / rows, resultant.ratio * (1 - 1e-9));
      ratios[k] = resultant.ratio - loss;
      complements[k] = resultant.complement + loss;
    }
    const double order = real(dim()) / 2;
    kernels().bessel_ratio_inverse(ratios, complements, components(), {&order}, kappas);
    for (size_t k = 0; k < components(); ++k) {
      if (!is_held(k, kWidth) && !std::isnan(kappas[k]))
        next[k * stride() + dim()] = std::min(kappas[k], largest_kappa_);
    }
  }

  void gradient(FamilySums statistics, double* out) const override {
    const Scratch scratch(2 * components());
    double* complements = scratch.data() + components();
    for (size_t k = 0; k < components(); ++k) scratch[k] = kappa(k);
    const double order = real(dim()) / 2;
    kernels().bessel_ratio(scratch.data(), components(), {&order}, scratch.data(), complements);
    for (size_t k = 0; k < components(); ++k, out += stride()) {
      const double* sums = statistics.sums + k * sums_size();
      const double versine = half_squared_chords(sums);  // also minus the radial part of the first moment
      for (size_t j = 0; j < dim(); ++j) out[j] = kappa(k) * (sums[1 + j] + versine * at(k)[j]);
      out[dim()] = sums[0] * complements[k] - versine - prior_squares(statistics, k) / 2;
    }
  }

 private:
  size_t dim() const { return stride() - 1; }
  double kappa(size_t k) const { return at(k)[dim()]; }
  double variance(size_t k) const override { return 1 / kappa(k); }

  double raw_variance(FamilySums raw, size_t k) const override {
    std::vector<double> direction(at(k), at(k) + dim());
    return 2 * move_to_mean(raw.sums + k * sums_size(), k, direction.data()).complement / dimensions();
  }

  double norm(const double* vector) const { return std::sqrt(kernels().dot(vector, vector, dim())); }

  // Through the kernel that converts the data, so that equal angles give equal vectors.
  void point_at(double angle, double* vector) const {
    alignas(64) std::array<double, kBlockRows + kRowMultiple> x{angle};
    kernels().unit_circle(period(), 1, x.data());
    vector[0] = x[0];
    vector[1] = x[kBlockRows];
  }

  double half_squared_chords(const double* sums) const {
    double sum = 0;
    for (size_t j = 0; j < dim(); ++j) sum += sums[1 + dim() + j];
    return sum / 2;
  }

  // Points `direction` at the mean unless it is held, and returns the mean cosine about it.
  BesselRatio move_to_mean(const double* sums, size_t k, double* direction) const {
    if (!(sums[0] > kEmptyTotal)) return {kNaN, kNaN};
    const double versine = half_squared_chords(sums) / sums[0];
    if (is_held(k, kLoc)) return {std::max(1 - versine, 0.0), std::min(versine, 1.0)};
    for (size_t j = 0; j < dim(); ++j) direction[j] += sums[1 + j] / sums[0];
    const double length = norm(direction);
    const bool vanishes = length < 8 * kEpsilon;
    for (size_t j = 0; j < dim(); ++j) direction[j] = vanishes ? at(k)[j] : direction[j] / length;
    if (vanishes) return {0, 1};
    // 1 - R^2 is the variance of the unit vectors.
    const double variance = std::max(2 * versine - square(norm(sums + 1) / sums[0]), 0.0);
    return {std::min(length, 1.0), variance / (1 + length)};
  }

  double largest_kappa_ = kInf;
  std::vector<double> log_peaks_;
  bool by_products_ = false;
  std::vector<double> slopes_;  // kappa times each mean, and then the offsets
};

}  // namespace

std::unique_ptr<Family> make_directional(const GroupPointer& group, size_t components) {
  return make_family<Directional>(group, components);
}

double directional_search_cost(const Group& group, size_t components) {
  const size_t dim = std::max<size_t>(group.columns.size(), 2);
  return 2 * real(dim) + real(components * dim) / (dim > 3 ? 8 : 3);
}

}  // namespace bellmix
