#pragma once

#include "contracts/family.hpp"
#include "families/elliptical/evidence.hpp"
#include "families/elliptical/scales.hpp"
#include "special/gamma.hpp"
#include "support/lazy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Gaussian and t components, in any dimension and form. This folder has a file for each part of its work.
//
// Coordinates, in column units: the form's shared ones, and then for each component loc, the form's own ones, and
// eta = 1 / df for t.
// Sums: those of Kernels::full_moments or diagonal_moments; for a tied matrix, room for first moments about the shared
// centre; then the TailDerivative sums for t. Only the total of a tied matrix's second moments has a meaning.
class Elliptical final : public Family {
 public:
  Elliptical(const GroupPointer& group, size_t components);
  static double search_cost_of(const Group& group, size_t components);

  std::unique_ptr<Family> clone() const override { return std::make_unique<Elliptical>(*this); }
  bool prepare() override;

  Parameters parameters(size_t k) const override;
  void assign(size_t k, const Parameter& parameter) override;
  void assign_all(std::span<const Parameters> parameters, const double* weights) override;
  size_t free_parameters() const override;
  Symptoms symptoms(size_t k, const double* weights) const override;
  void add_redundant_columns(std::vector<size_t>& columns) const override;

  size_t scratch_size() const override;
  void add_log_densities(Block& block, double* scratch, double* joint) const override;
  size_t sums_size() const override {
    return (1 + width()) * (can_share_ ? 2 : 1) + scales_.size() + (student_ ? size_t{kTailDerivatives} : 0);
  }
  void finish_sums(double* sums) const override;
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const override;

  void add_expected_sums(const double* totals, double* sums) const override;
  void maximise(FamilySums statistics, Step step, double* next) const override;
  void gradient(FamilySums statistics, double* out) const override;

  double apply_prior(FamilySums raw, EditedSums out) override;
  double rows_needed() const override;
  std::vector<double> deviations(FamilySums raw, size_t k) const override;
  bool is_spike(size_t k) const override { return student_ && !is_held(k, kDf) && eta(k) > 1; }
  double gain_of_release(FamilySums raw, size_t k) const override;
  std::vector<std::vector<double>> shrinkage(FamilySums raw, std::span<const Treatment> treatments) const override;

  // A block under one component, with its gaps filled by their conditional means.
  struct Measured {
    const double* x;
    const double* distances;
    const double* observed;  // the number of cells in each row
  };
  void measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const;

 private:
  enum ParameterIndex : std::uint8_t { kLoc, kScale, kDf };

  // The parts of the scratch memory.
  struct Workspace {
    Workspace(const Elliptical& family, double* scratch);

    Gaps* gaps;
    double* x;
    double* staging;
    double* whitened;    // if sharing
    double* dimensions;  // observed in each row
    double* distances;   // for t: one column for each component, as are the log terms
    double* log_terms;
    double* gap_notes;  // the lists of find_gaps or, for a diagonal form, the marks of mark_gaps
  };
  // Derived from the coordinates when a block with gaps first needs it.
  struct GapData {
    std::vector<double> tables;  // GapTables, group after group; if diagonal, the arguments of linear_scores
    std::vector<TailConstant> tail_constants;  // for each component and number of observed cells
  };
  struct EtaQuadratic;
  struct Varying;

  const double* loc(size_t k) const { return at(k); }
  double eta(size_t k) const { return student_ ? at(k)[stride() - 1] : 0; }
  // In a vector that is laid out as the coordinates are.
  ScaleCoordinates<double> scales_in(double* vector) const { return {vector, vector + offset(0) + width(), stride()}; }
  double added_variance(size_t j) const {
    if (group().settings.objective == Objective::score) return 0;
    return group().settings.reg_covar * scales_.inverse_units()[j] * scales_.inverse_units()[j];
  }
  double gaussian_offset(size_t k) const { return scales_.log_peak(k) - scales_.blur_distance(k) / 2; }
  bool keeps_df(size_t k) const { return is_held(k, kDf) || group().keeps_tail(k); }
  Parameter scale_parameter(size_t k) const;

  // Components with one matrix can whiten a block once, and take its second moments once, about a shared centre.
  static bool can_share(const Group& group, size_t components);
  void prepare_sharing();
  void accumulate_shared(const Workspace& work, size_t rows, const double* weights, double* sums) const;

  void between_components(const Block& block) const;
  void distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const;
  void add_student_densities(size_t k, const Block& block, const Workspace& work, double* joint) const;
  void load(Block& block, const Workspace& work) const;
  bool shares(const Workspace& work) const { return sharing_ && work.gaps->rows == 0; }
  const GapData& gap_data() const;
  GapData derive_gap_data() const;
  GapTables gap_tables(size_t first) const;
  // These two add what a block's gaps change in the log-densities, or in the sums. They call visit(k) for each
  // component, and if columns are correlated, the gaps then hold its conditional means.
  void add_gap_densities(Block& block, const Workspace& work, double* joint, FunctionRef<void(size_t)> visit) const;
  void add_gap_sums(const Block& block, const Workspace& work, const double* responsibilities, double* sums,
                    FunctionRef<void(size_t)> visit) const;
  const TailConstant* tail_constants_by_count(size_t k) const;
  void few_distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const;
  double log_distance(size_t k, const double* row) const;

  double inverse_weight(FamilySums statistics, size_t k) const;
  void add_scatter(FamilySums statistics, size_t k, double* scatter) const;
  bool mean_scatter(FamilySums statistics, Range range, bool expand, double* scatter) const;
  void location_gradient(const double* first, size_t k, double* out) const;

  double bounded_eta(double eta) const;
  void prepare_tails();
  const double* tail_sums(FamilySums statistics, size_t k) const;
  EtaQuadratic eta_quadratic(FamilySums statistics, size_t k, bool with_scale) const;
  double eta_slope(FamilySums statistics, size_t k) const;
  void maximise_df(FamilySums statistics, Step step, bool with_scale, double* next) const;
  void add_expected_tail_sums(size_t k, double total, double* derivatives) const;

  double scatter_weight(FamilySums raw, Range range) const;
  void add_blur(double weight, double* scatter) const;
  Posterior posterior(FamilySums raw, const Varying& varying, Rungs& rungs) const;
  // These two return the log-likelihood of the rows, and minus the log prior.
  double add_prior_rows(size_t k, double rows, const double* scatter, EditedSums out) const;
  double add_tail_prior(size_t k, EditedSums out) const;
  double apply_score(FamilySums raw, EditedSums out);

  bool student_;
  bool can_share_;
  Scales scales_;
  Rungs rungs_;
  std::vector<TailConstant> tail_constants_;
  Lazy<GapData> gap_data_;
  bool sharing_ = false;  // at the current coordinates
  std::vector<double> shared_centre_;
  std::vector<double> whitened_locs_;  // about the shared centre
  std::vector<double> ones_;
};

}  // namespace bellmix
