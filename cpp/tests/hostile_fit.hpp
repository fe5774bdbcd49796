#pragma once

#include <cmath>
#include <initializer_list>
#include <string>
#include <vector>

#include "bellmix/fit.hpp"
#include "support/numbers.hpp"
#include "support/random.hpp"

namespace bellmix {

// A random fit with ties, huge and tiny values, empty columns, extreme weights and odd options.
class HostileFit {
 public:
  explicit HostileFit(std::uint64_t seed) : stream_(seed) {
    rows_ = one_of<size_t>({1, 2, 3, 7, 20, 20, 60, 60, 161, 400});
    width_ = one_of<size_t>({1, 1, 2, 2, 3, 4, 9});
    components = one_of<size_t>({1, 1, 2, 2, 3, 5});
    choose_options();
    cells_.resize(rows_ * width_);
    for (size_t j = 0; j < width_; ++j) fill_column(j);
    const double missing = one_of({0.0, 0.0, 0.0, 0.1, 0.6});
    for (double& cell : cells_) cell = chance(missing) && options.family != "von_mises_fisher" ? kNaN : cell;
    if (chance(0.35)) draw_weights();
    if (chance(0.1)) draw_labels();
    if (chance(0.2)) options.prior = Prior::none;
    if (!weights.empty() && chance(0.3)) options.weight_type = one_of({WeightType::counts, WeightType::survey});
  }
  HostileFit(const HostileFit&) = delete;
  HostileFit& operator=(const HostileFit&) = delete;

  DataView rows() const {
    return width_ == 1 && rows_ % 2 == 0 ? DataView(cells_) : DataView(cells_.data(), rows_, width_);
  }

  std::string describe() const {
    return options.family + ", " + std::string(to_string(options.covariance_type)) + ", " + std::to_string(rows_) +
           " x " + std::to_string(width_) + ", " + std::to_string(components) + " components" +
           (weights.empty() ? "" : ", weighted");
  }

  size_t components;
  FitOptions options;
  std::vector<double> weights;
  bool is_at_rounding = false;  // a column varies only in its last digits

 private:
  bool chance(double p) { return stream_.uniform() < p; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[stream_.below(choices.size())];
  }

  void choose_options() {
    options.family =
        one_of({"gaussian", "gaussian", "t", "t", "von_mises", "wrapped_normal", "von_mises_fisher", "bernoulli"});
    if (chance(0.15)) options.family = families()[stream_.below(families().size())].name;
    const bool linear = options.family == "gaussian" || options.family == "t";
    const bool circular = options.family == "von_mises" || options.family.ends_with("_normal");
    if (linear) options.covariance_type = static_cast<CovarianceType>(stream_.below(covariance_types().size()));
    if (options.covariance_type == CovarianceType::factor) options.rank = width_ > 3 ? one_of<size_t>({1, 2}) : 1;
    if (linear && chance(0.1)) options.reg_covar = one_of({0.0, 1e-300, 1e-6, 1e100});
    if (linear && width_ > 1 && chance(0.15)) options.angles[width_ - 1].period = 360;
    if (circular) options.circle.period = one_of({1e-3, 1.0, 360.0, 360.0, 1e100});
    if (options.family == "t" && chance(0.3)) options.df = one_of({0.05, 1.0, 1e300, kInf});
    options.tied_df = options.family == "t" && !options.df && chance(0.3);
    options.background = (linear || circular) && chance(0.1);
    if (components > 1 && chance(0.1)) options.fixed.push_back({0, "weight", {one_of({0.0, 1e-300, 0.5, 0.999})}});
    if ((linear || circular) && chance(0.1)) options.fixed.push_back({0, "loc", {0}});
    options.accelerate = chance(0.85);
    options.max_iter = one_of<size_t>({1, 30, 300, 300});
    if (chance(0.8)) options.n_init = one_of<size_t>({1, 3});
    options.seed = stream_.next();
  }

  void fill_column(size_t j) {
    const double scale =
        one_of({1.0, 1.0, 1.0, 1.0, 1.0, 1e-8, 1e9, 1e-140, 1e140, chance(0.1) ? 1e-310 : 1, chance(0.1) ? 1e299 : 1});
    const double origin = one_of({0.0, 0.0, 0.0, 1e3, 1e8, chance(0.3) ? 1e15 : 0});
    is_at_rounding =
        is_at_rounding || origin > 1e8 || options.circle.period.value_or(scale) < 1e-3 * scale * (1 + origin);
    const size_t shape = stream_.below(10);
    for (size_t i = 0; i < rows_; ++i) {
      const double noise = stream_.uniform() + stream_.uniform() - 1;
      double value = noise + 4 * real(stream_.below(2));
      if (shape == 0) value = std::round(2 * value);
      if (shape == 1 && chance(0.7)) value = 0;
      if (shape == 2) value = std::pow(noise, -3);
      if (shape == 3 && i == 0) value = one_of({1e6, 1e30, 1e90});
      if (shape == 4) value = j > 0 || chance(0.5) ? 1 : value;
      cells_[i * width_ + j] = shape == 5 && j > 0 ? 3 * cells_[i * width_] : (value + origin) * scale;
      if (options.family == "bernoulli") cells_[i * width_ + j] = value > 1 ? 1 : 0;
    }
    for (size_t i = 0, empty = stream_.below(100); empty == 0 && i < rows_; ++i) cells_[i * width_ + j] = kNaN;
  }

  void draw_labels() {
    const double share = one_of({0.1, 0.5, 1.0});
    for (size_t i = 0; i < rows_; ++i) labels_.push_back(chance(share) ? real(stream_.below(components)) : -1);
    options.labels = labels_;
  }

  void draw_weights() {
    const double scale = one_of({1.0, 1.0, 1e-300, 1e300, 1e14});
    const size_t shape = stream_.below(3);
    for (size_t i = 0; i < rows_; ++i) {
      weights.push_back(scale *
                        (shape == 0 ? real(stream_.below(3)) : std::pow(stream_.uniform(), shape == 1 ? 1 : 100)));
    }
    options.sample_weight = weights;
  }

  Stream stream_;
  size_t rows_;
  size_t width_;
  std::vector<double> cells_;
  std::vector<double> labels_;
};

}  // namespace bellmix
