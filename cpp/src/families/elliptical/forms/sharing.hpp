#pragma once

// The forms in which each component has a whole matrix of some shape to itself, or all have the same.

#include "contracts/form.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {

template <class Shape, bool Tied>
class WholeMatrices final : public ScaleForm {
 public:
  bool is_diagonal() const override { return Shape::kDiagonal; }
  size_t shared_size(size_t width) const override { return Tied ? Shape::size(width) : 0; }
  size_t own_size(size_t width) const override { return Tied ? 0 : Shape::size(width); }

  bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, size_t k, bool is_held,
              double* factor) const override {
    return Shape::expand(problem, of(at, k), is_held, factor);
  }

  void contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                size_t k) const override {
    Shape::contract(problem.width, factor, of(at, k));
  }

  void maximise(const ScaleProblem& problem, const ByComponent& scatters,
                ScaleCoordinates<double> next) const override {
    for_each_matrix(problem, 1, scatters,
                    [&](size_t k, const double* scatter) { Shape::estimate(problem, scatter, of(next, k)); });
  }

  void gradient(const ScaleProblem& problem, ScaleCoordinates<const double> /*at*/, const Slopes& slopes,
                ScaleCoordinates<double> out) const override {
    for_each_matrix(problem, 4, slopes.by_factor,
                    [&](size_t k, const double* own) { Shape::chain(problem.width, own, of(out, k)); });
  }

 private:
  static double* of(ScaleCoordinates<double> at, size_t k) { return Tied ? at.shared : at.own(k); }

  // `cost` is in factorisations.
  template <class Visit>
  static void for_each_matrix(const ScaleProblem& problem, double cost, const ByComponent& source, const Visit& visit) {
    parallel_for(Tied ? 1 : problem.components, cost * problem.cycles, [&](size_t k) {
      const Scratch matrix(Shape::kDiagonal ? problem.width : triangle(problem.width));
      if (Tied ? source.pooled(matrix.data()) : source.own(k, matrix.data())) visit(k, matrix.data());
    });
  }
};

template <class Shape>
inline constinit const WholeMatrices<Shape, false> kOwn;
template <class Shape>
inline constinit const WholeMatrices<Shape, true> kShared;

}  // namespace bellmix
