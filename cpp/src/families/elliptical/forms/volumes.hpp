#pragma once

// The forms that treat a matrix's volume apart from the rest of it. Celeux and Govaert (1995) give the M-steps.
// Volumes here are those of factors: the geometric mean of the pivots.

#include <algorithm>
#include <cmath>
#include <utility>

#include "families/elliptical/forms/linked.hpp"
#include "families/elliptical/forms/shapes.hpp"

namespace bellmix {

// A factor's columns, apart from the redundant ones.
template <class Shape>
class LiveColumns {
 public:
  explicit LiveColumns(const ScaleProblem& problem) : problem_(problem) {}

  static size_t pivot(size_t j) { return Shape::kDiagonal ? j : triangle(j) + j; }
  bool has(size_t j) const { return problem_.redundancy[j] == Redundancy::none; }
  double count() const {
    return real(
        std::max<size_t>(std::count(problem_.redundancy, problem_.redundancy + problem_.width, Redundancy::none), 1));
  }

  double volume(const double* factor) const {
    LogProduct product;
    for (size_t j = 0; j < problem_.width; ++j) product.multiply(has(j) ? factor[pivot(j)] : 1);
    return std::exp(product.log() / count());
  }

  // `out` may be `factor`.
  void stretch(const double* factor, double ratio, double* out) const {
    for_each([&](size_t at, bool is_live) { out[at] = is_live ? ratio * factor[at] : factor[at]; });
  }

  double dot(const double* a, const double* b) const {
    double sum = 0;
    for_each([&](size_t at, bool is_live) { sum += is_live ? a[at] * b[at] : 0; });
    return sum;
  }

  // Stretches a factor, and each column further if its pivot is then under the floor. False if that is no factor.
  bool write(const double* shape, double ratio, double* factor) const {
    const Scratch ratios(problem_.width);
    for (size_t j = 0; j < problem_.width; ++j) {
      if (!(shape[pivot(j)] > 0)) return false;
      ratios[j] = std::max(has(j) ? ratio : 1, floor_ratio(shape, j));
    }
    for (size_t i = 0, at = 0; i < problem_.width; ++i) {
      for (size_t j = Shape::kDiagonal ? i : 0; j <= i; ++j, ++at) factor[at] = ratios[j] * shape[at];
    }
    return ratio > 0 && ratio < kInf;
  }

  // That which puts a pivot on its floor; and the least and the most of those.
  double floor_ratio(const double* shape, size_t j) const { return problem_.floors[j] / shape[pivot(j)]; }
  std::pair<double, double> floor_ratios(const double* shape) const {
    std::pair<double, double> range{kInf, 0};
    for (size_t j = 0; j < problem_.width; ++j) {
      if (has(j)) range = {std::min(range.first, floor_ratio(shape, j)), std::max(range.second, floor_ratio(shape, j))};
    }
    return {std::min(range.first, range.second), range.second};
  }

  // That with which `write` gives this volume. Each pivot that its floor holds up leaves less for the others.
  double ratio_for(const double* shape, double volume_wanted) const {
    double ratio = volume_wanted / volume(shape);
    for (size_t floored = 0;;) {
      LogProduct product;
      size_t now = 0;
      for (size_t j = 0; j < problem_.width; ++j) {
        const bool is_floored = has(j) && ratio * shape[pivot(j)] < problem_.floors[j];
        now += is_floored ? 1 : 0;
        if (has(j)) product.multiply((is_floored ? problem_.floors[j] : shape[pivot(j)]) / volume_wanted);
      }
      if (now <= std::exchange(floored, now) || real(now) == count()) return ratio;
      ratio = std::exp(-product.log() / (count() - real(now)));
    }
  }

 private:
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (size_t i = 0, at = 0; i < problem_.width; ++i) {
      for (size_t j = Shape::kDiagonal ? i : 0; j <= i; ++j) visit(at++, has(j));
    }
  }

  const ScaleProblem& problem_;
};

// Each factor is its own multiple of a shared one.
template <class Shape>
class Proportional final : public ScaleForm {
 public:
  bool is_diagonal() const override { return Shape::kDiagonal; }
  size_t shared_size(size_t width) const override { return Shape::size(width); }
  size_t own_size(size_t /*width*/) const override { return 1; }
  size_t free_parameters(size_t width, size_t components) const override { return Shape::size(width) + components - 1; }

  bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, size_t k, bool is_held,
              double* factor) const override {
    const Live live(problem);
    if (!is_held) *at.own(k) = bounded(*at.own(k), live.floor_ratios(at.shared));
    return live.write(at.shared, *at.own(k), factor);
  }

  void contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                size_t k) const override {
    std::copy_n(factor, Shape::size(problem.width), at.shared);
    *at.own(k) = 1;
  }

  // The shared factor and the multiples take turns. It keeps its volume, so a multiple means the same in every run.
  void maximise(const ScaleProblem& problem, const ByComponent& scatters,
                ScaleCoordinates<double> next) const override {
    constexpr int kTurns = 4;
    constexpr double kSettled = 1e-4;
    const size_t size = Shape::size(problem.width);
    const Live live(problem);
    const Gathered own(problem, size, scatters.own, scatters.rows);
    const Scratch memory(2 * size + problem.components + problem.width);
    double* pooled = memory.data();
    double* precision = pooled + size;
    double* weights = precision + size;
    double* floors = weights + problem.components;
    const double volume = live.volume(next.shared);
    double change = kInf;
    for (int turn = 0; turn < kTurns && change > kSettled; ++turn) {
      const double point = live.floor_ratios(next.shared).first * kPoint;
      double narrowest = kInf;
      double rows = 0;
      for (size_t k = 0; k < problem.components; ++k) {
        const bool counts = own.rows()[k] > 0 && *next.own(k) > point;
        weights[k] = counts ? own.rows()[k] / square(*next.own(k)) : 0;
        rows += counts ? own.rows()[k] : 0;
        if (counts) narrowest = std::min(narrowest, *next.own(k));
      }
      if (own.mean(weights, pooled)) {
        // The pooled matrix is that of this multiple.
        const double typical = std::sqrt(rows / std::accumulate(weights, weights + problem.components, 0.0));
        for (size_t j = 0; j < problem.width; ++j)
          floors[j] = problem.floors[j] * (live.has(j) ? typical / narrowest : 1);
        Shape::estimate({problem.width, 1, floors, problem.cycles}, pooled, next.shared);
        if (live.count() < real(problem.width)) refit_redundant(problem, own, next.shared);
        live.stretch(next.shared, volume / live.volume(next.shared), next.shared);
      }
      write_precision(problem, next.shared, pooled, precision);
      const std::pair<double, double> ratios = live.floor_ratios(next.shared);
      change = 0;
      for (size_t k = 0; k < problem.components; ++k) {
        if (!(own.rows()[k] > 0)) continue;
        const double trace = std::max(kernels().dot(precision, own.matrix(k), size), 0.0);
        const double multiple = bounded(std::max(std::sqrt(trace / live.count()), 1e-100), ratios);
        change = std::max(change, std::abs(multiple / std::exchange(*next.own(k), multiple) - 1));
      }
    }
  }

  void gradient(const ScaleProblem& problem, ScaleCoordinates<const double> at, const Slopes& slopes,
                ScaleCoordinates<double> out) const override {
    const size_t size = Shape::size(problem.width);
    const Live live(problem);
    const Gathered by_factor(problem, size, slopes.by_factor.own, slopes.by_factor.rows, 4 * problem.cycles);
    std::fill_n(out.shared, size, 0.0);
    const double point = live.floor_ratios(at.shared).first * kPoint;
    for (size_t k = 0; k < problem.components; ++k) {
      if (*at.own(k) <= point) std::fill_n(by_factor.matrix(k), size, 0.0);
      *out.own(k) = live.dot(by_factor.matrix(k), at.shared);
      live.stretch(by_factor.matrix(k), *at.own(k), by_factor.matrix(k));
      kernels().add_multiple(1, by_factor.matrix(k), size, out.shared);
    }
  }

 private:
  using Live = LiveColumns<Shape>;

  // A multiple keeps every pivot on or above its floor. But far under them all it is a point, which has the floors
  // themselves, and no say in the shared factor.
  static constexpr double kPoint = 0.5;
  static double bounded(double multiple, std::pair<double, double> floor_ratios) {
    return multiple <= kPoint * floor_ratios.first ? multiple : std::max(multiple, floor_ratios.second);
  }

  // No multiple stretches a redundant column, so its regression on the earlier ones weighs all rows alike. That is its
  // row of the whitener.
  static void refit_redundant(const ScaleProblem& problem, const Gathered& own, double* factor) {
    const size_t size = Shape::size(problem.width);
    const Scratch memory(3 * size);
    double* pooled = memory.data();
    double* plain = pooled + size;
    double* whitener = plain + size;
    own.mean(own.rows(), pooled);
    Shape::estimate(problem, pooled, plain);
    if constexpr (Shape::kDiagonal) {
      for (size_t j = 0; j < size; ++j) factor[j] = Live(problem).has(j) ? factor[j] : plain[j];
    } else {
      invert_triangle(plain, problem.width, pooled);
      invert_triangle(factor, problem.width, whitener);
      for (size_t j = 0; j < problem.width; ++j)
        std::copy_n(pooled + triangle(j), Live(problem).has(j) ? 0 : j + 1, whitener + triangle(j));
      invert_triangle(whitener, problem.width, factor);
    }
  }

  // Of the live columns, with entries off the diagonal doubled, so that a trace is an inner product.
  static void write_precision(const ScaleProblem& problem, const double* factor, double* whitener, double* precision) {
    const Live live(problem);
    if constexpr (Shape::kDiagonal) {
      for (size_t j = 0; j < problem.width; ++j) precision[j] = live.has(j) ? 1 / square(factor[j]) : 0;
    } else {
      invert_triangle(factor, problem.width, whitener);
      for (size_t i = 0; i < problem.width; ++i) std::fill_n(whitener + triangle(i), live.has(i) ? 0 : i + 1, 0.0);
      transposed_product(whitener, whitener, problem.width, precision);
      for (size_t i = 0; i < problem.width; ++i)
        kernels().add_multiple(1, precision + triangle(i), i, precision + triangle(i));
    }
  }
};

// Each component has a factor of its own, which is stretched to the shared volume.
template <class Shape>
class EqualVolumes final : public ScaleForm {
 public:
  bool is_diagonal() const override { return Shape::kDiagonal; }
  size_t shared_size(size_t /*width*/) const override { return 1; }
  size_t own_size(size_t width) const override { return Shape::size(width); }
  size_t free_parameters(size_t width, size_t components) const override {
    return components * (Shape::size(width) - 1) + 1;
  }

  bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, size_t k, bool /*is_held*/,
              double* factor) const override {
    const Live live(problem);
    return live.write(at.own(k), live.ratio_for(at.own(k), *at.shared), factor);
  }

  void contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                size_t k) const override {
    std::copy_n(factor, Shape::size(problem.width), at.own(k));
    *at.shared = Live(problem).volume(factor);
  }

  // Each factor is a multiple of the one that it would have alone. The mean of 1 / multiple^2 is then 1, so away from
  // the floors the squared volume is the mean of theirs.
  void maximise(const ScaleProblem& problem, const ByComponent& scatters,
                ScaleCoordinates<double> next) const override {
    const Live live(problem);
    const Gathered own(problem, Shape::size(problem.width), scatters.own, scatters.rows);
    const double total = own.total();
    if (!(total > 0)) return;
    const Scratch floors(problem.width);
    for (size_t j = 0; j < problem.width; ++j) floors[j] = problem.floors[j] * (live.has(j) ? kUnderFloor : 1);
    parallel_for(problem.components, problem.cycles, [&](size_t k) {
      if (own.rows()[k] > 0) Shape::estimate({problem.width, 1, floors.data(), 0}, own.matrix(k), next.own(k));
    });
    const auto mean_over_components = [&](const auto& term) {
      double mean = 0;
      for (size_t k = 0; k < problem.components; ++k) mean += own.rows()[k] / total * term(next.own(k));
      return mean;
    };
    const auto excess = [&](double volume) {
      return mean_over_components([&](const double* shape) { return 1 / square(live.ratio_for(shape, volume)); }) - 1;
    };
    double& volume = *next.shared;
    volume = std::sqrt(mean_over_components([&](const double* shape) { return square(live.volume(shape)); }));
    volume = std::max(volume, LiveColumns<DiagonalShape>(problem).volume(problem.floors));
    if (excess(volume) > 1e-12) {
      double step = 2;
      for (int i = 0; i < 1000 && excess(volume * 2) > 0; ++i) volume *= 2;
      for (int i = 0; i < 45; ++i) volume *= excess(volume * (step = std::sqrt(step))) > 0 ? step : 1;
    }
    for (size_t k = 0; k < problem.components; ++k)
      live.stretch(next.own(k), live.ratio_for(next.own(k), volume), next.own(k));
  }

  void gradient(const ScaleProblem& problem, ScaleCoordinates<const double> at, const Slopes& slopes,
                ScaleCoordinates<double> out) const override {
    const Gathered by_factor(problem, Shape::size(problem.width), slopes.by_factor.own, slopes.by_factor.rows,
                             4 * problem.cycles);
    *out.shared = 0;
    // A column on its floor takes no more part in the volume than a redundant one.
    std::vector<Redundancy> fixed(problem.width);
    const ScaleProblem unfloored{problem.width, 1, problem.floors, 0, fixed.data()};
    const Live all(problem);
    const Live live(unfloored);
    for (size_t k = 0; k < problem.components; ++k) {
      const double ratio = all.ratio_for(at.own(k), *at.shared);
      for (size_t j = 0; j < problem.width; ++j)
        fixed[j] = all.has(j) && ratio >= all.floor_ratio(at.own(k), j) ? Redundancy::none : Redundancy::constant;
      const double each = ratio * live.dot(by_factor.matrix(k), at.own(k)) / live.count();
      *out.shared += each * all.count() / *at.shared;
      live.stretch(by_factor.matrix(k), ratio, out.own(k));
      for (size_t j = 0; j < problem.width; ++j) {
        double& slope = out.own(k)[Live::pivot(j)];
        if (all.has(j)) slope = live.has(j) ? slope - each / at.own(k)[Live::pivot(j)] : 0;
      }
    }
  }

 private:
  using Live = LiveColumns<Shape>;
  // A pivot under its floor may be stretched above it, so the estimate goes down to this share.
  static constexpr double kUnderFloor = 1e-2;
};

}  // namespace bellmix
