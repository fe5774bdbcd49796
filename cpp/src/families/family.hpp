#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bellmix/fit.hpp"
#include "families/block.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// What a fit knows of one column, in the user's unit. The defaults serve for scoring.
struct ColumnProfile {
  double low = 0;  // the range of the observed cells
  double high = 0;
  double centre = 0;  // robust
  double spread = 1;
  double local_spread = 1;  // within clusters
  double unit = 1;          // a power of two near the spread; families divide by it, so that no square overflows
  double floor = 0;         // the least deviation that a component may have
  double step = 0;          // of rounded data, or 0
  bool constant = false;
  bool collinear = false;
  bool is_angle = false;
  Turn turn = {};  // for angles
};

constexpr bool has_correlations(CovarianceType form) {
  return form == CovarianceType::full || form == CovarianceType::tied;
}

// A group of columns that one family models.
struct Group {
  std::string family;
  std::vector<size_t> columns;
  std::vector<ColumnProfile> profiles = {};  // one for each column
  bool multivariate = false;
  CovarianceType covariance_type = CovarianceType::full;
  bool tied_df = false;
  double reg_covar = 0;

  bool is_spherical() const {
    return covariance_type == CovarianceType::spherical || covariance_type == CovarianceType::tied_spherical;
  }
  bool is_tied() const { return covariance_type >= CovarianceType::tied; }
  bool has_correlations() const { return columns.size() > 1 && bellmix::has_correlations(covariance_type); }
};

// A plain step is EM's own, and cannot lower the likelihood. A bold one is usually longer, and may.
enum class Step : std::uint8_t { plain, bold };

// One family's part of the statistics of a pass.
struct FamilySums {
  const double* totals;  // the summed responsibility of each component
  const double* sums;    // sums_size() for each component, about the current coordinates
};

struct Symptoms {
  bool on_ties = false;          // shrunk to the floor, or within one step of rounded data
  bool thin = false;             // in some direction, under kThinVariance of the pooled variance
  bool ill_conditioned = false;  // its parameters lose digits when they are written out
};

constexpr double kThinVariance = 1e-3;
// Rounding to a step adds a deviation of step / sqrt(12). A component under that sits on one value.
constexpr double kRoundingDeviation = 0.289;

// The part of a family that scoring needs: the log-densities of some components on some columns.
class Densities {
 public:
  virtual ~Densities() = default;

  // Doubles of working memory for one block.
  virtual size_t scratch_size() const = 0;
  // A rough cost for each row, which sizes the chunks of a pass.
  virtual double cycles_per_row() const = 0;
  // Loads the block, and adds component k's log-densities to joint + k * kBlockRows.
  virtual void add_log_densities(Block& block, double* scratch, double* joint) const = 0;
};

// All components of one group of columns. Its state is a vector of coordinates, component after component, in which
// the driver extrapolates. Everything else is derived by prepare().
class Family : public Densities {
 public:
  virtual std::unique_ptr<Family> clone() const = 0;

  const Group& group() const { return group_; }
  size_t components() const { return held_.size(); }
  size_t stride() const { return stride_; }
  std::span<double> coordinates() { return coordinates_; }
  std::span<const double> coordinates() const { return coordinates_; }
  // Clamps the coordinates to their bounds and derives the rest. False if they describe no distribution.
  virtual bool prepare() = 0;

  // The class of the components, and the names of the parameters that a fit can estimate.
  virtual std::string_view kind() const = 0;
  virtual std::vector<std::string_view> parameter_names() const = 0;
  std::optional<size_t> parameter_index(std::string_view name) const {
    const std::vector<std::string_view> names = parameter_names();
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<size_t>(found - names.begin()));
  }
  virtual Parameters parameters(size_t k) const = 0;
  // Takes one of the parameters that a distribution of this kind has. Call prepare() afterwards.
  virtual void assign(size_t k, const Parameter& parameter) = 0;
  // After each component was assigned its own, makes the parameters that they share a mean by these weights.
  virtual void pool_shared(const double* /*weights*/) {}
  // `parameter` is an index into parameter_names().
  void hold(size_t k, size_t parameter) { held_[k] |= 1U << parameter; }
  void hold_all() { held_.assign(components(), ~0U); }
  bool is_held(size_t k, size_t parameter) const { return (held_[k] >> parameter & 1U) != 0; }
  virtual size_t free_parameters() const = 0;

  virtual size_t sums_size() const = 0;
  // Adds the block's statistics. `scratch` is as add_log_densities left it.
  virtual void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const = 0;
  // Called once after a pass, for a family that accumulates in a cheaper form than the one it reads. It is linear.
  virtual void finish_sums(double* /*sums*/) const {}
  // Adds the sums that rows drawn from each component would give on average, for the given totals. Online EM needs it.
  virtual void add_expected_sums(const double* /*totals*/, double* /*sums*/) const {
    fail("a ", kind(), " cannot be updated online");
  }
  // The M-step. `next` starts as a copy of the coordinates, and held ones stay.
  virtual void maximise(FamilySums statistics, Step step, double* next) const = 0;
  // The gradient of the log-likelihood in the coordinates.
  virtual void gradient(FamilySums statistics, double* out) const = 0;
  // Thinness costs a factorisation, so it is tested only if `weights`, the mixing weights, are given.
  virtual Symptoms symptoms(size_t /*k*/, const double* /*weights*/) const { return {}; }
  // Appends the columns whose variance rests on a floor in every component.
  virtual void add_redundant_columns(std::vector<size_t>& /*columns*/) const {}

 protected:
  Family(Group group, size_t components, size_t stride)
      : group_(std::move(group)), stride_(stride), coordinates_(components * stride), held_(components) {}

  double* at(size_t k) { return coordinates_.data() + k * stride_; }
  const double* at(size_t k) const { return coordinates_.data() + k * stride_; }
  size_t width() const { return group_.columns.size(); }
  size_t count_free(size_t parameter) const {
    size_t count = 0;
    for (size_t k = 0; k < components(); ++k) count += is_held(k, parameter) ? 0 : 1;
    return count;
  }

 private:
  Group group_;
  size_t stride_;
  std::vector<double> coordinates_;
  std::vector<unsigned> held_;
};

// Statistics of a component with less total weight than this are left unused.
constexpr double kEmptyTotal = 1e-100;

}  // namespace bellmix
