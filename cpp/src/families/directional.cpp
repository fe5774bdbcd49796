// Von Mises components, as unit vectors: kappa (cos t - 1) is -kappa / 2 times the squared chord, so the kernels of
// the spherical Gaussian serve, and tight data keep their digits.

#include <algorithm>
#include <array>
#include <cmath>

#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "special/bessel.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Coordinates: the unit vector of the mean direction, then kappa. Sums: those of Kernels::diagonal_moments.
class Directional final : public Family {
 public:
  Directional(const Group& group, size_t components)
      : Family(group, components, 3), ones_(2, 1.0), log_peaks_(components) {
    const ColumnProfile& column = group.profiles[0];
    radians_ = 2 * kPi / column.turn.period;
    largest_kappa_ = column.floor > 0 ? 1 / square(column.floor * radians_) : kInf;
    for (size_t k = 0; k < components; ++k) {
      point_at(column.centre, at(k));
      at(k)[dim()] = std::min(1 / square(column.spread * radians_), largest_kappa_);
    }
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Directional>(*this); }

  bool prepare() override {
    for (size_t k = 0; k < components(); ++k) {
      double* mean = at(k);
      const double length = norm(mean);
      if (!(length > 0.1 && length < kInf) || std::isnan(kappa(k))) return false;
      // A vector that is already of unit length keeps its bits, so that preparing twice changes nothing.
      if (std::abs(length - 1) > real(dim()) * kEpsilon)
        std::for_each(mean, mean + dim(), [&](double& x) { x /= length; });
      if (!is_held(k, kKappa)) mean[dim()] = std::clamp(kappa(k), 0.0, largest_kappa_);
      log_peaks_[k] = log_peak_on_sphere(kappa(k), real(dim())) + std::log(radians_);
    }
    return true;
  }

  std::string_view kind() const override { return "VonMises"; }
  std::vector<std::string_view> parameter_names() const override { return {"loc", "kappa"}; }

  Parameters parameters(size_t k) const override {
    return {{"kappa", kappa(k)},
            {"loc", std::atan2(at(k)[1], at(k)[0]) / radians_},
            {"period", turn().period},
            {"low", turn().low}};
  }

  void assign(size_t k, const Parameter& parameter) override {
    if (parameter.name == "loc") return point_at(finite_number(parameter), at(k));
    finite_number(parameter);
    at(k)[dim()] = non_negative_number(parameter);
  }

  size_t free_parameters() const override { return count_free(kLoc) * (dim() - 1) + count_free(kKappa); }

  Symptoms symptoms(size_t k, const double* weights) const override {
    Symptoms found;
    const ColumnProfile& column = group().profiles[0];
    if (is_held(k, kKappa) || column.constant) return found;
    const double on_step = std::min(kRoundingDeviation * column.step, column.spread / 2) * radians_;
    found.on_ties = kappa(k) >= largest_kappa_ / 4 || (components() > 1 && kappa(k) * square(on_step) > 1);
    if (weights == nullptr) return found;
    double pooled = 0;
    for (size_t other = 0; other < components(); ++other) pooled += weights[other] / (1 + kappa(other));
    found.thin = 1 / (1 + kappa(k)) < kThinVariance * pooled;
    return found;
  }

  void add_redundant_columns(std::vector<size_t>& columns) const override {
    if (group().profiles[0].constant && count_free(kKappa) > 0) columns.push_back(group().columns[0]);
  }

  size_t scratch_size() const override { return dim() * kBlockRows; }
  double cycles_per_row() const override { return 4 + real(components() * dim()) / 3; }

  void add_log_densities(Block& block, double* x, double* joint) const override {
    block.load(group().columns, ones_.data(), x);
    kernels().unit_circle(turn().period, block.padded(), x);
    for (size_t k = 0; k < components(); ++k) {
      double* column = joint + k * kBlockRows;
      kernels().diagonal_distances(x, dim(), block.padded(), at(k), ones_.data(),
                                   {column, column, log_peaks_[k], -kappa(k) / 2});
    }
  }

  size_t sums_size() const override { return 1 + 2 * dim(); }

  void accumulate(const Block& block, double* x, const double* responsibilities, double* sums) const override {
    for (size_t k = 0; k < components(); ++k) {
      kernels().diagonal_moments(x, dim(), block.padded(), at(k), responsibilities + k * kBlockRows,
                                 sums + k * sums_size());
    }
  }

  void maximise(FamilySums statistics, Step /*step*/, double* next) const override {
    const Scratch scratch(3 * components());
    double* ratios = scratch.data();
    double* complements = ratios + components();
    double* kappas = complements + components();
    for (size_t k = 0; k < components(); ++k) {
      const BesselRatio resultant = move_to_mean(statistics.sums + k * sums_size(), k, next + k * stride());
      ratios[k] = resultant.ratio;
      complements[k] = resultant.complement;
    }
    kernels().bessel_ratio_inverse(ratios, complements, components(), real(dim()) / 2, kappas);
    for (size_t k = 0; k < components(); ++k) {
      if (!is_held(k, kKappa) && !std::isnan(kappas[k]))
        next[k * stride() + dim()] = std::min(kappas[k], largest_kappa_);
    }
  }

  void gradient(FamilySums statistics, double* out) const override {
    const Scratch scratch(2 * components());
    double* complements = scratch.data() + components();
    for (size_t k = 0; k < components(); ++k) scratch[k] = kappa(k);
    kernels().bessel_ratio(scratch.data(), components(), real(dim()) / 2, scratch.data(), complements);
    for (size_t k = 0; k < components(); ++k, out += stride()) {
      const double* sums = statistics.sums + k * sums_size();
      const double versine = half_squared_chords(sums);  // also minus the radial part of the first moment
      for (size_t j = 0; j < dim(); ++j) out[j] = kappa(k) * (sums[1 + j] + versine * at(k)[j]);
      out[dim()] = sums[0] * complements[k] - versine;
    }
  }

 private:
  enum ParameterIndex : std::uint8_t { kLoc, kKappa };

  size_t dim() const { return stride() - 1; }
  double kappa(size_t k) const { return at(k)[dim()]; }
  const Turn& turn() const { return group().profiles[0].turn; }

  double norm(const double* vector) const {
    double sum = 0;
    for (size_t j = 0; j < dim(); ++j) sum += square(vector[j]);
    return std::sqrt(sum);
  }

  // Through the kernel that converts the data, so that equal angles give equal vectors.
  void point_at(double angle, double* vector) const {
    alignas(64) std::array<double, kBlockRows + kRowMultiple> x{angle};
    kernels().unit_circle(turn().period, 1, x.data());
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

  std::vector<double> ones_;
  double radians_ = 1;  // in one of the user's units
  double largest_kappa_ = kInf;
  std::vector<double> log_peaks_;
};

std::unique_ptr<Family> make_directional(const Group& group, size_t components) {
  return std::make_unique<Directional>(group, components);
}

}  // namespace

extern constexpr FamilyEntry kVonMisesFamily{"von_mises", Support::circle, make_directional};

}  // namespace bellmix
