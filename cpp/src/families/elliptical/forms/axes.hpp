#pragma once

// The forms that turn a diagonal one: each matrix is Q' diag(s^2) Q, with the axes in the rows of Q, and the deviations
// s in the diagonal form. The axes follow that form's coordinates.

#include "contracts/form.hpp"

namespace bellmix {

class TurnedForm : public ScaleForm {
 public:
  constexpr TurnedForm(const ScaleForm& diagonal, bool shares_axes) noexcept
      : diagonal_(diagonal), shares_axes_(shares_axes) {}

  bool is_diagonal() const override { return false; }
  std::size_t shared_size(std::size_t width) const override;
  std::size_t own_size(std::size_t width) const override;
  std::size_t free_parameters(std::size_t width, std::size_t components) const override;
  bool settle(const ScaleProblem& problem, double* shared) const override;
  bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, std::size_t k, bool is_held,
              double* factor) const override;
  void contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                std::size_t k) const override;
  void gradient(const ScaleProblem& problem, ScaleCoordinates<const double> at, const Slopes& slopes,
                ScaleCoordinates<double> out) const override;

 protected:
  const ScaleForm& diagonal() const { return diagonal_; }
  template <class T>
  T* axes(std::size_t width, ScaleCoordinates<T> at, std::size_t k) const {
    return shares_axes_ ? at.shared + diagonal_.shared_size(width) : at.own(k) + diagonal_.own_size(width);
  }

 private:
  const ScaleForm& diagonal_;
  bool shares_axes_;
};

// The best axes are those of each component's scatter, by falling variance.
class OwnAxes final : public TurnedForm {
 public:
  explicit constexpr OwnAxes(const ScaleForm& diagonal) noexcept : TurnedForm(diagonal, false) {}
  void maximise(const ScaleProblem& problem, const ByComponent& scatters, ScaleCoordinates<double> next) const override;
};

// The axes and the deviations take turns. Each pair of axes is turned in its plane by the best angle, as in Flury and
// Gautschi (1986), which never lowers the likelihood.
class CommonAxes final : public TurnedForm {
 public:
  explicit constexpr CommonAxes(const ScaleForm& diagonal) noexcept : TurnedForm(diagonal, true) {}
  void maximise(const ScaleProblem& problem, const ByComponent& scatters, ScaleCoordinates<double> next) const override;
};

}  // namespace bellmix
