#pragma once

#include "families/elliptical/evidence.hpp"
#include "families/elliptical/scales.hpp"
#include "families/elliptical/tails.hpp"
#include "support/lazy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Gaussian and t components, in any dimension, whose matrices are kept whole. This folder has a file for each part of
// its work.
//
// Coordinates, in column units: the form's shared ones, and then for each component loc, the form's own ones, and
// eta = 1 / df for t.
// Sums: those of Kernels::full_moments or diagonal_moments; for a tied matrix, room for first moments about the shared
// centre; then the TailDerivative sums for t. Only the total of a tied matrix's second moments has a meaning.
class Elliptical final : public TailedFamily {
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
  std::unique_ptr<Screen> screen(std::span<const double> log_weights, size_t rows, bool with_sums) const override;
  size_t sums_size() const override {
    return (1 + width()) * (can_share_ ? 2 : 1) + scales_.size() + (is_student() ? size_t{kTailDerivatives} : 0);
  }
  void finish_sums(double* sums) const override;
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const override;

  void add_expected_sums(const double* totals, double* sums) const override;
  void maximise(FamilySums statistics, Step step, double* next) const override;
  void gradient(FamilySums statistics, double* out) const override;

  double apply_prior(FamilySums raw, EditedSums out) override;
  double rows_needed() const override;
  double rows_needed_in_all() const override;
  std::vector<double> deviations(FamilySums raw, size_t k) const override;
  double gain_of_release(FamilySums raw, size_t k) const override;
  std::vector<std::vector<double>> shrinkage(FamilySums raw, std::span<const Treatment> treatments) const override;

  void measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const override;

 private:
  // The parts of the scratch memory.
  struct Workspace {
    Workspace(const Elliptical& family, double* scratch);
    TailColumns of(size_t k) const { return {distances + k * kBlockRows, log_terms + k * kBlockRows, dimensions}; }

    Gaps* gaps;
    double* x;
    double* staging;
    double* whitened;    // if sharing
    double* dimensions;  // observed in each row
    double* distances;   // for t: one column for each component, as are the log terms
    double* log_terms;
    double* gap_notes;  // the lists of find_gaps or, for a diagonal form, the marks of mark_gaps
  };
  struct Varying;
  class Tangents;

  // In a vector that is laid out as the coordinates are.
  template <class T>
  ScaleCoordinates<T> scales_in(T* vector) const {
    return {vector, vector + offset(0) + width(), stride()};
  }
  double regularisation(size_t j) const {
    return group().settings.reg_covar * scales_.inverse_units()[j] * scales_.inverse_units()[j];
  }
  // By the M-step. The score adds nothing, and a conjugate prior puts it in the sums.
  double added_variance(size_t j) const {
    return group().settings.objective == Objective::score || group().conjugate ? 0 : regularisation(j);
  }
  double gaussian_offset(size_t k) const { return scales_.log_peak(k) - scales_.blur_distance(k) / 2; }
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
  // Derived from the coordinates when a block with gaps first needs them.
  const std::vector<double>& all_gap_tables() const;
  std::vector<double> derive_gap_tables() const;
  GapTables gap_tables(size_t first) const;
  // These two add what a block's gaps change in the log-densities, or in the sums. They call visit(k) for each
  // component, and if columns are correlated, the gaps then hold its conditional means.
  void add_gap_densities(Block& block, const Workspace& work, double* joint, FunctionRef<void(size_t)> visit) const;
  void add_gap_sums(const Block& block, const Workspace& work, const double* responsibilities, double* sums,
                    FunctionRef<void(size_t)> visit) const;
  void few_distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const;
  double log_distance(size_t k, const double* row) const;

  void add_scatter(FamilySums statistics, size_t k, double* scatter) const;
  bool mean_scatter(FamilySums statistics, Range range, bool expand, double* scatter) const;
  // Of the matrices that a plain M-step gives, in this family's form or in one with only own coordinates.
  std::vector<double> log_determinants_after_step(const ScaleForm& form, FamilySums statistics) const;

  double scatter_weight(FamilySums raw, Range range) const;
  void add_blur(double weight, double* scatter) const;
  Posterior posterior(FamilySums raw, const Varying& varying, Rungs& rungs) const;
  // Returns the log-likelihood of the rows.
  double add_prior_rows(size_t k, double rows, const double* scatter, EditedSums out) const;
  double cost_of_links(const Varying& varying, FamilySums edited) const;
  double apply_score(FamilySums raw, EditedSums out);
  double apply_conjugate(FamilySums raw, EditedSums out);

  bool can_share_;
  Scales scales_;
  Rungs rungs_;
  std::vector<double> prior_scatter_;  // of a conjugate prior, once it is needed
  // GapTables, group after group; if diagonal, the arguments of linear_scores.
  Lazy<std::vector<double>> gap_tables_;
  bool sharing_ = false;  // at the current coordinates
  std::vector<double> shared_centre_;
  std::vector<double> whitened_locs_;  // about the shared centre
  std::vector<double> ones_;
};

}  // namespace bellmix
