#pragma once

// A form is a constraint on the components' scale matrices.

#include <cstddef>

#include "bellmix/options.hpp"
#include "support/function_ref.hpp"

namespace bellmix {

// Where a form's coordinates lie: those that all components share, and then each one's own.
template <class T>
struct ScaleCoordinates {
  T* shared;
  T* first_own;
  std::size_t stride;

  T* own(std::size_t k) const { return first_own + k * stride; }
};

// The matrices in question, in column units.
struct ScaleProblem {
  std::size_t width;
  std::size_t components;
  const double* floors;  // on the diagonal of a factor
  double cycles;         // of factorising them all
};

// Something of a matrix's size, for one component or summed over all as if they had one matrix. A call writes it, or
// returns false if the matrix is held or has no rows.
struct ByComponent {
  FunctionRef<bool(std::size_t k, double* out)> own;
  FunctionRef<bool(double* out)> pooled;
};

// The passes see each matrix as its lower Cholesky factor. Factors and matrices are packed triangles or, if the form
// is_diagonal(), their diagonals, and the pass then gathers only those moments. A form has no state.
class ScaleForm {
 public:
  virtual ~ScaleForm() = default;

  virtual bool is_diagonal() const = 0;
  // The numbers of coordinates, which are also those of free parameters. With no own ones, all matrices are equal.
  // Own ones must be proportional to the factor.
  virtual std::size_t shared_size(std::size_t width) const = 0;
  virtual std::size_t own_size(std::size_t width) const = 0;

  // Writes component k's factor. Unless the matrix is held, it first raises the coordinates to the floors.
  // False if they describe no matrix.
  virtual bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, std::size_t k, bool is_held,
                      double* factor) const = 0;
  // The inverse, for the factor of a matrix that has this form.
  virtual void contract(std::size_t width, const double* factor, ScaleCoordinates<double> at, std::size_t k) const = 0;

  // The M-step, from the mean scatters about the new locations. `next` starts at the current coordinates.
  virtual void maximise(const ScaleProblem& problem, const ByComponent& scatters,
                        ScaleCoordinates<double> next) const = 0;
  // The gradient in the coordinates, from that in the factors.
  virtual void gradient(const ScaleProblem& problem, const ByComponent& by_factor,
                        ScaleCoordinates<double> out) const = 0;
};

// All that the search and the fit may know of a form.
struct FormDescriptor {
  std::string_view name;
  FormTraits traits;
  const ScaleForm* scale;
  const ScaleForm* scale_of_one_column;
};

}  // namespace bellmix
