#include "families/elliptical/forms/axes.hpp"

#include <algorithm>
#include <cmath>

#include "families/elliptical/forms/linked.hpp"
#include "linalg/rotations.hpp"
#include "linalg/triangles.hpp"

namespace bellmix {
namespace {

// The diagonal form's problem. Its last axes are the redundant directions, and none belongs to one column's floor.
class AlongAxes : public ScaleProblem {
 public:
  explicit AlongAxes(const ScaleProblem& problem)
      : ScaleProblem(problem), floors_(width), redundancy_(problem.redundancy, problem.redundancy + width) {
    std::fill_n(floors_.data(), width, *std::min_element(floors, floors + width));
    std::ranges::sort(redundancy_);
    floors = floors_.data();
    redundancy = redundancy_.data();
    cycles = 4 * real(width * components);
  }

 private:
  Scratch floors_;
  std::vector<Redundancy> redundancy_;
};

// Row i of `out`, `stride` apart, is axis i times a packed symmetric matrix.
void multiply_axes(const double* axes, const double* packed, size_t d, double* out, size_t stride) {
  const Scratch full(d * d);
  unpack_symmetric(packed, d, full.data());
  multiply_rows(axes, d, full.data(), d, d, out, stride);
}

// Each axis, followed by its product with each component's scatter. Turning two such rows turns the products too.
class Frame {
 public:
  Frame(const ScaleProblem& problem, const Gathered& scatters, const double* axes)
      : d_(problem.width), count_(problem.components), length_((count_ + 1) * d_), rows_(d_ * length_) {
    for (size_t i = 0; i < d_; ++i) std::copy_n(axes + i * d_, d_, row(i));
    parallel_for(count_, 4 * problem.cycles,
                 [&](size_t k) { multiply_axes(axes, scatters.matrix(k), d_, row(0) + (k + 1) * d_, length_); });
  }

  double* row(size_t i) const { return &rows_[i * length_]; }
  // Of component k's scatter, between two axes.
  double entry(size_t k, size_t i, size_t j) const { return kernels().dot(row(i) + (k + 1) * d_, row(j), d_); }

  // Lowers the sum over components and axes of pull times variance. `variances` follows the turns.
  void sweep(const Gathered& pulls, const Gathered& variances) const {
    const Scratch between(count_);
    for (size_t i = 1; i < d_; ++i) {
      if (length_ > 1000) checkpoint();
      for (size_t j = 0; j < i; ++j) {
        // At an angle t, the sum is a constant plus even cos 2t + odd sin 2t.
        double even = 0;
        double odd = 0;
        for (size_t k = 0; k < count_; ++k) {
          const double contrast = pulls.matrix(k)[i] - pulls.matrix(k)[j];
          even += contrast * (variances.matrix(k)[i] - variances.matrix(k)[j]) / 2;
          odd += contrast * (between[k] = entry(k, i, j));
        }
        const double length = std::sqrt(even * even + odd * odd);
        if (!(length > 0 && length < kInf) || (even < 0 && odd == 0)) continue;
        const double cos_twice = -even / length;
        const double sin_twice = -odd / length;
        const double larger = std::sqrt((1 + std::abs(cos_twice)) / 2);
        const double cos = even < 0 ? larger : std::abs(sin_twice) / (2 * larger);
        const double sin = even < 0 ? sin_twice / (2 * larger) : std::copysign(larger, sin_twice);
        turn_rows(cos, sin, length_, row(i), row(j));
        for (size_t k = 0; k < count_; ++k) {
          double* own = variances.matrix(k);
          const double change = (own[j] - own[i]) * sin * sin + between[k] * sin_twice;
          own[i] += change;
          own[j] -= change;
        }
      }
    }
  }

 private:
  size_t d_;
  size_t count_;
  size_t length_;
  Scratch rows_;
};

}  // namespace

size_t TurnedForm::shared_size(size_t width) const {
  return diagonal_.shared_size(width) + (shares_axes_ ? width * width : 0);
}

size_t TurnedForm::own_size(size_t width) const {
  return diagonal_.own_size(width) + (shares_axes_ ? 0 : width * width);
}

size_t TurnedForm::free_parameters(size_t width, size_t components) const {
  return diagonal_.free_parameters(width, components) + (shares_axes_ ? 1 : components) * triangle(width - 1);
}

bool TurnedForm::settle(const ScaleProblem& problem, double* shared) const {
  if (shares_axes_) return orthogonalise(shared + diagonal_.shared_size(problem.width), problem.width);
  // A tied form raises its coordinates as it expands, which several threads must not do.
  const Scratch deviations(problem.width);
  return diagonal_.own_size(problem.width) > 0 ||
         diagonal_.expand(AlongAxes(problem), {shared, nullptr, 0}, 0, false, deviations.data());
}

bool TurnedForm::expand(const ScaleProblem& problem, ScaleCoordinates<double> at, size_t k, bool is_held,
                        double* factor) const {
  const size_t d = problem.width;
  const Scratch memory(d + d * d + triangle(d));
  double* deviations = memory.data();
  double* root = deviations + d;
  double* matrix = root + d * d;
  double* own = axes(d, at, k);
  if (!shares_axes_ && !orthogonalise(own, d)) return false;
  if (!diagonal_.expand(AlongAxes(problem), at, k, is_held || diagonal_.own_size(d) == 0, deviations)) return false;
  for (size_t j = 0; j < d; ++j) {
    const bool is_constant = problem.redundancy[j] == Redundancy::constant;
    for (size_t i = 0; i < d; ++i) root[j * d + i] = is_constant ? 0 : own[i * d + j] * deviations[i];
  }
  gram_of_rows(root, d, d, matrix);
  floored_cholesky(matrix, d, problem.floors, kRelativePivotFloor, factor);
  return true;
}

void TurnedForm::contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                          size_t k) const {
  const size_t d = problem.width;
  const std::vector<double> full = outer_square(factor, d);
  std::vector<double> packed(triangle(d));
  for (size_t i = 0; i < d; ++i) std::copy_n(&full[i * d], i + 1, &packed[triangle(i)]);
  std::vector<double> deviations(d);
  principal_axes(packed.data(), d, deviations.data(), axes(d, at, k));
  const AlongAxes along(problem);
  for (double& value : deviations) value = std::sqrt(std::max({value, square(along.floors[0]), 1e-200}));
  diagonal_.contract(along, deviations.data(), at, k);
}

// With T = Q S Q' and precisions p, turning axis i towards axis j has the slope T[i][j] (p[j] - p[i]).
void TurnedForm::gradient(const ScaleProblem& problem, ScaleCoordinates<const double> at, const Slopes& slopes,
                          ScaleCoordinates<double> out) const {
  const size_t d = problem.width;
  const AlongAxes along(problem);
  const double* rows = slopes.by_factor.rows;
  const Gathered moments(problem, triangle(d), slopes.second_moments, rows);
  const Scratch turns(problem.components * d * d);
  const auto by_deviations = [&](size_t k, double* by) {
    const Scratch memory(d + d * d);
    double* deviations = memory.data();
    double* products = deviations + d;
    double* turn = &turns[k * d * d];
    // Held, it changes no coordinate.
    diagonal_.expand(along, {const_cast<double*>(at.shared), const_cast<double*>(at.first_own), at.stride}, k, true,
                     deviations);
    multiply_axes(axes(d, at, k), moments.matrix(k), d, products, d);
    multiply_rows(products, d, axes(d, at, k), d, d, turn, d);
    for (size_t i = 0; i < d; ++i) {
      by[i] = (turn[i * d + i] / square(deviations[i]) - rows[k]) / deviations[i];
      for (size_t j = 0; j < d; ++j) {
        const bool is_live = std::max(along.redundancy[i], along.redundancy[j]) != Redundancy::constant;
        turn[i * d + j] *= is_live ? (1 / square(deviations[j]) - 1 / square(deviations[i])) / 2 : 0;
      }
    }
    return true;
  };
  const Gathered by_factor(problem, d, by_deviations, rows, 8 * problem.cycles);
  const auto own = [&](size_t k, double* by) { return std::copy_n(by_factor.matrix(k), d, by), true; };
  const auto pooled = [&](double* by) {
    std::fill_n(by, d, 0.0);
    for (size_t k = 0; k < problem.components; ++k) kernels().add_multiple(1, by_factor.matrix(k), d, by);
    return true;
  };
  diagonal_.gradient(along, at, {{own, pooled, rows}, own}, out);
  for (size_t k = 1; shares_axes_ && k < problem.components; ++k)
    kernels().add_multiple(1, &turns[k * d * d], d * d, turns.data());
  parallel_for(shares_axes_ ? 1 : problem.components, 4 * problem.cycles,
               [&](size_t k) { combine_rows(&turns[k * d * d], d, d, axes(d, at, k), d, axes(d, out, k)); });
}

void OwnAxes::maximise(const ScaleProblem& problem, const ByComponent& scatters, ScaleCoordinates<double> next) const {
  const size_t d = problem.width;
  const auto variances_of = [&](size_t k, double* variances) {
    const Scratch scatter(triangle(d));
    return scatters.own(k, scatter.data()) && (principal_axes(scatter.data(), d, variances, axes(d, next, k)), true);
  };
  Gathered(problem, d, variances_of, scatters.rows, 40 * problem.cycles).offer([&](const ByComponent& variances) {
    diagonal().maximise(AlongAxes(problem), variances, next);
  });
}

void CommonAxes::maximise(const ScaleProblem& problem, const ByComponent& scatters,
                          ScaleCoordinates<double> next) const {
  const size_t d = problem.width;
  const AlongAxes along(problem);
  const Gathered own(problem, triangle(d), scatters.own, scatters.rows);
  if (!(own.total() > 0)) return;
  double* common = axes(d, next, 0);
  // A start's axes are the columns, which tell nothing. Those of the pooled scatter are near the best.
  const bool is_start = std::all_of(common, common + d * d, [](double x) { return x == 0 || std::abs(x) == 1; });
  if (is_start) {
    const Scratch pooled(triangle(d) + d);
    own.mean(own.rows(), pooled.data());
    principal_axes(pooled.data(), d, &pooled[triangle(d)], common);
  }
  const Frame frame(problem, own, common);
  const auto variances_of = [&](size_t k, double* out) {
    for (size_t i = 0; i < d; ++i) out[i] = frame.entry(k, i, i);
    return true;
  };
  const Gathered variances(problem, d, variances_of, own.rows());
  const auto fit_deviations = [&] {
    variances.offer([&](const ByComponent& source) { diagonal().maximise(along, source, next); });
  };
  const auto pulls_of = [&](size_t k, double* out) {
    if (!diagonal().expand(along, next, k, false, out)) return false;
    for (size_t i = 0; i < d; ++i) out[i] = own.rows()[k] / square(out[i]);
    return true;
  };
  for (int sweep = 0; sweep < (is_start ? 3 : 1); ++sweep) {
    fit_deviations();
    frame.sweep(Gathered(problem, d, pulls_of, own.rows()), variances);
  }
  fit_deviations();
  for (size_t i = 0; i < d; ++i) std::copy_n(frame.row(i), d, common + i * d);
}

}  // namespace bellmix
