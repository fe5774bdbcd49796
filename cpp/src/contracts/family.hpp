#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "contracts/group.hpp"
#include "contracts/joint.hpp"
#include "support/errors.hpp"

namespace bellmix {

// A plain step is EM's own, and cannot lower the likelihood. A bold one is usually longer, and may.
enum class Step : std::uint8_t { plain, bold };

// One family's part of the statistics of a pass.
struct FamilySums {
  const double* totals;            // the summed responsibility of each component
  const double* sums;              // sums_size() for each component, about the current coordinates
  const double* extras = nullptr;  // under a prior: one more number for each component, of the family's choosing
};

// A copy of those, to which a prior adds its own rows. The M-step and the gradient then work on it as they would on
// data. Under the score, each component's weight is also multiplied by the exponential of its log factor.
struct EditedSums {
  double* totals;
  double* sums;
  double* extras;
  double* log_factors;
};

// How a finished fit treats a component. The columns are those of the data.
struct Treatment {
  bool is_shrunk = false;
  Columns masses = {};   // where it is a point mass, which the prior must leave one
  Columns blurred = {};  // where its ties stay blurred

  bool has_mass(size_t column) const { return std::ranges::find(masses, column) != masses.end(); }
  bool blurs(size_t column) const { return std::ranges::find(blurred, column) != blurred.end(); }
  bool operator==(const Treatment&) const = default;
};

struct Symptoms {
  bool on_ties = false;          // shrunk to the floor, or within one step of rounded data
  bool thin = false;             // in some direction, under kThinVariance of the pooled variance
  bool ill_conditioned = false;  // its parameters lose digits when they are written out
  bool on_step_floor = false;    // held up by the least deviation of a rounded column
};

constexpr double kThinVariance = 1e-3;
// Rounding to a step adds a deviation of step / sqrt(12). A component under that sits on one value.
constexpr double kRoundingDeviation = 0.289;
// So many rows for each column that a parameter couples are taken to determine it.
constexpr double kRowsToDetermine = 10;
// Statistics of a component with less total weight than this are left unused.
constexpr double kEmptyTotal = 1e-100;

// All components of one group of columns. Its state is a vector of coordinates, in which the driver extrapolates: those
// that the components share, and then each one's own. Everything else is derived by prepare(), which must follow any
// change before the family is used.
class Family : public Densities {
 public:
  virtual std::unique_ptr<Family> clone() const = 0;

  const Group& group() const { return *group_; }
  const Kind& kind() const { return group_->kind(); }
  size_t components() const { return held_.size(); }
  size_t shared_size() const { return shared_size_; }
  size_t stride() const { return stride_; }
  std::span<double> coordinates() { return coordinates_; }
  std::span<const double> coordinates() const { return coordinates_; }
  // From a family on the same group.
  void copy_own(size_t k, const Family& other, size_t from) { std::copy_n(other.at(from), stride_, at(k)); }
  void copy_shared(const Family& other) { std::copy_n(other.coordinates_.begin(), shared_size_, coordinates_.begin()); }
  // Clamps the coordinates to their bounds and derives the rest. False if they describe no distribution.
  virtual bool prepare() = 0;

  // Those of a distribution of its kind.
  virtual Parameters parameters(size_t k) const = 0;
  // Takes one of the kind's parameters. What the components share, it sets for all.
  virtual void assign(size_t k, const Parameter& parameter) = 0;
  // Takes all parameters of every component. What they must share becomes its mean by these weights.
  virtual void assign_all(std::span<const Parameters> parameters, const double* weights);
  // `parameter` is an index into the kind's.
  void hold(size_t k, size_t parameter) { held_[k] |= 1U << parameter; }
  void hold_all() { held_.assign(components(), ~0U); }
  bool is_held(size_t k, size_t parameter) const { return (held_[k] >> parameter & 1U) != 0; }
  virtual size_t free_parameters() const = 0;

  double search_cost() const { return group_->family->search_cost(*group_, components()); }
  double cycles_per_row() const override { return search_cost(); }

  virtual size_t sums_size() const = 0;
  // Adds the block's statistics. `scratch` is as add_log_densities left it.
  virtual void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const = 0;
  // Called once after a pass, for a family that accumulates in a cheaper form than the one it reads. It is linear.
  virtual void finish_sums(double* /*sums*/) const {}
  // Adds the sums that rows drawn from each component would give on average, for the given totals. Online EM needs it.
  virtual void add_expected_sums(const double* /*totals*/, double* /*sums*/) const {
    fail("a ", kind().name, " cannot be updated online");
  }
  // The M-step. `next` starts as a copy of the coordinates, and held ones stay.
  virtual void maximise(FamilySums statistics, Step step, double* next) const = 0;
  // The gradient of the log-likelihood in the coordinates.
  virtual void gradient(FamilySums statistics, double* out) const = 0;
  // The M-steps that a start needs on one partition of the rows.
  virtual int steps_to_start() const { return 1; }
  // Thinness costs a factorisation, so it is tested only if `weights`, the mixing weights, are given.
  virtual Symptoms symptoms(size_t /*k*/, const double* /*weights*/) const { return {}; }
  // Appends the columns whose variance rests on a floor in every component.
  virtual void add_redundant_columns(Columns& /*columns*/) const {}

  // Under the group's objective: edits the statistics, and returns what to subtract from the log-likelihood.
  virtual double apply_prior(FamilySums /*raw*/, EditedSums /*out*/) { return 0; }
  // The rows that determine a component.
  virtual double rows_needed() const { return 0; }
  // Those that determine what the components share, if that takes more.
  virtual double rows_needed_in_all() const { return 0; }
  // Of a component's rows in each column, in the user's unit, whatever the prior adds. Empty if it has no such thing.
  virtual std::vector<double> deviations(FamilySums /*raw*/, size_t /*k*/) const { return {}; }
  // Whether a component's density rests on a few of its rows, though it has not collapsed.
  virtual bool is_spike(size_t /*k*/) const { return false; }
  // These two are for an optimum of the score. What the likelihood would gain if a component lost the prior:
  virtual double gain_of_release(FamilySums /*raw*/, size_t /*k*/) const { return 0; }
  // The prior as it stands there, for each component that is shrunk, and nothing for the others.
  virtual std::vector<std::vector<double>> shrinkage(FamilySums /*raw*/, std::span<const Treatment> treatments) const;
  bool holds_scale(size_t k) const;

 protected:
  Family(GroupPointer group, size_t components, size_t stride, size_t shared_size = 0)
      : group_(std::move(group)),
        shared_size_(shared_size),
        stride_(stride),
        coordinates_(shared_size + components * stride),
        held_(components) {}

  // Where component k's own coordinates start, in any vector that is laid out as they are.
  size_t offset(size_t k) const { return shared_size_ + k * stride_; }
  double* at(size_t k) { return coordinates_.data() + offset(k); }
  const double* at(size_t k) const { return coordinates_.data() + offset(k); }
  size_t width() const { return group_->columns.size(); }
  size_t count_free(size_t parameter) const;

 private:
  GroupPointer group_;
  size_t shared_size_;
  size_t stride_;
  std::vector<double> coordinates_;
  std::vector<unsigned> held_;
};

}  // namespace bellmix
