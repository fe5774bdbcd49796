#pragma once

// A form is a constraint on the components' scale matrices.

#include <cstddef>
#include <cstdint>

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

enum class Redundancy : std::uint8_t { none, collinear, constant };

// The matrices in question, in column units.
struct ScaleProblem {
  std::size_t width;
  std::size_t components;
  const double* floors;  // on the diagonal of a factor
  double cycles;         // of factorising them all
  // For linked forms. A redundant column has no spread of its own, so it is no part of a volume.
  const Redundancy* redundancy = nullptr;
};

// Something of a matrix's size, for one component or summed over all as if they had one matrix. A call writes it, or
// returns false if the matrix is held or has no rows.
struct ByComponent {
  FunctionRef<bool(std::size_t k, double* out)> own;
  FunctionRef<bool(double* out)> pooled;
  const double* rows;  // of each component
};

// What a form may take its gradient from.
struct Slopes {
  ByComponent by_factor;
  FunctionRef<bool(std::size_t k, double* out)> second_moments;  // summed, about the current location
};

// The passes see each matrix as its lower Cholesky factor. Factors and matrices are packed triangles or, if the form
// is_diagonal(), their diagonals, and the pass then gathers only those moments. A form has no state.
class ScaleForm {
 public:
  virtual ~ScaleForm() = default;

  virtual bool is_diagonal() const = 0;
  // The numbers of coordinates. With no own ones, all matrices are equal. With no shared ones, the own ones must be
  // proportional to the factor.
  virtual std::size_t shared_size(std::size_t width) const = 0;
  virtual std::size_t own_size(std::size_t width) const = 0;
  // There are fewer than coordinates if several values of those give the same matrices.
  virtual std::size_t free_parameters(std::size_t width, std::size_t components) const {
    return shared_size(width) + components * own_size(width);
  }

  // Brings the shared coordinates within their bounds, before any expand. False if they describe no matrix.
  virtual bool settle(const ScaleProblem& /*problem*/, double* /*shared*/) const { return true; }
  // Writes component k's factor, with pivots that are at least the floors unless the matrix is held. It may bring the
  // coordinates within their bounds. False if they describe no matrix.
  virtual bool expand(const ScaleProblem& problem, ScaleCoordinates<double> at, std::size_t k, bool is_held,
                      double* factor) const = 0;
  // The inverse, for the factor of a matrix that has this form. It also sets the shared coordinates.
  virtual void contract(const ScaleProblem& problem, const double* factor, ScaleCoordinates<double> at,
                        std::size_t k) const = 0;

  // The M-step, from the mean scatters about the new locations. `next` starts at the current coordinates. Where there
  // is no closed form, it need only improve on those.
  virtual void maximise(const ScaleProblem& problem, const ByComponent& scatters,
                        ScaleCoordinates<double> next) const = 0;
  virtual void gradient(const ScaleProblem& problem, ScaleCoordinates<const double> at, const Slopes& slopes,
                        ScaleCoordinates<double> out) const = 0;
};

// All that the search and the fit may know of a form.
struct FormDescriptor {
  std::string_view name;
  FormTraits traits;
  const ScaleForm* scale;  // null for a low rank, which has a family of its own
  // For a linked form: the one in which each component is free, and the one in which all are tied.
  const FormDescriptor* freed = nullptr;
  const FormDescriptor* tied = nullptr;

  // Whether the components share some part of their matrices, but not all.
  bool is_linked() const { return freed != nullptr; }
  bool has_equal_volumes() const { return traits.code.starts_with('E'); }
  bool has_own_axes() const { return traits.code.ends_with('V'); }
};

}  // namespace bellmix
