#pragma once

#include "contracts/family.hpp"
#include "special/gamma.hpp"
#include "support/lazy.hpp"

namespace bellmix {

// What Gaussian and t components have in common, whatever their matrices are: all that follows from the distances.
//
// A component's coordinates start with its location, in column units. For t they end with eta = 1 / df, and its record
// of sums, which starts with the summed weights, ends with the TailDerivative ones.
class TailedFamily : public Family {
 public:
  bool is_spike(size_t k) const override { return student_ && !is_held(k, kDf) && eta(k) > 1; }

  // A block under one component, with its gaps filled by their conditional means.
  struct Measured {
    const double* x;
    const double* distances;
    const double* observed;  // the number of cells in each row
  };
  virtual void measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const = 0;

  static bool has_tails(const Group& group) { return group.kind().index_of(Role::tail).has_value(); }

 protected:
  enum ParameterIndex : std::uint8_t { kLoc, kScale, kDf };

  // The sizes are those of the matrices' coordinates.
  TailedFamily(const GroupPointer& group, size_t components, size_t own_size, size_t shared_size);

  // The records come first in the sums, one for each component.
  virtual size_t record_size() const { return sums_size(); }
  bool is_student() const { return student_; }
  const double* loc(size_t k) const { return at(k); }
  double eta(size_t k) const { return student_ ? at(k)[stride() - 1] : 0; }
  const TailConstant& tail_constant(size_t k) const { return tail_constants_[k]; }
  // Times the first moments, it is the move to the weighted mean.
  double inverse_weight(FamilySums statistics, size_t k) const;
  // What parameter expansion divides a scatter by.
  double summed_precisions(FamilySums statistics, size_t k) const;

  // The location and any df. The matrix goes between them.
  Parameters parameters_around(size_t k, const double* inverse_units, Parameters matrix) const;
  // False if the parameter is neither of those.
  bool assign_location_or_tail(size_t k, const Parameter& parameter, const double* inverse_units);
  // Makes a tied df the mean by these shares.
  void pool_tails(FunctionRef<double(size_t)> share);
  size_t free_locations_and_tails() const;

  void prepare_tails();
  double eta_slope(FamilySums statistics, size_t k) const;
  // `with_scale` lets the component's own coordinates of its matrix follow, in proportion.
  void maximise_df(FamilySums statistics, Step step, bool with_scale, double* next) const;
  void add_expected_tail_sums(size_t k, double total, double* derivatives) const;
  // Returns minus the log prior of df, for a component of so many rows.
  double add_tail_prior(size_t k, double rows, EditedSums out) const;

  // One component's columns of a block.
  struct TailColumns {
    double* distances;
    double* log_terms;
    const double* dimensions;  // observed in each row
  };
  // Adds t's log-densities, given the Gaussian's log peak. log_distance(row) is asked for those that overflow.
  void add_tail_densities(size_t k, const Block& block, TailColumns columns, double log_peak,
                          FunctionRef<double(size_t)> log_distance, double* joint) const;
  // Replaces the distances by responsibility times expected precision, and adds to the sums of all components.
  void weigh_tails(size_t k, const Block& block, TailColumns columns, const double* responsibilities,
                   double* sums) const;
  // t's normaliser is that of the observed dimensions. These two add what that changes, for all components.
  void add_gap_normalisers(const Block& block, const double* dimensions, double* joint) const;
  void add_gap_tail_sums(const Block& block, const double* dimensions, const double* responsibilities,
                         double* sums) const;
  template <class T>
  T* tail_sums(T* sums, size_t k) const {
    return sums + (k + 1) * record_size() - kTailDerivatives;
  }

 private:
  struct EtaQuadratic;

  bool keeps_df(size_t k) const { return is_held(k, kDf) || group().keeps_tail(k); }
  double bounded_eta(double eta) const;
  EtaQuadratic eta_quadratic(FamilySums statistics, size_t k, bool with_scale) const;
  // For each number of observed cells.
  const TailConstant* tail_constants_by_count(size_t k) const;

  bool student_;
  std::vector<TailConstant> tail_constants_;
  Lazy<std::vector<TailConstant>> constants_by_count_;
};

}  // namespace bellmix
