#pragma once

#include "families/family.hpp"
#include "special/gamma.hpp"
#include "support/lazy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Gaussian and t components, in any dimension and covariance form. elliptical_pass.cpp has its work on blocks,
// elliptical_gaps.cpp that on missing cells, elliptical_step.cpp its M-step, and elliptical.cpp the rest.
//
// Coordinates: loc, then the Cholesky factor (packed, or its diagonal), then eta = 1 / df for t, all in column units.
// Sums: those of Kernels::full_moments or diagonal_moments; for a tied matrix, room for first moments about the shared
// centre; then the TailDerivative sums for t. Only the total of a tied matrix's second moments has a meaning.
class Elliptical final : public Family {
 public:
  Elliptical(const Group& group, size_t components, bool student);

  std::unique_ptr<Family> clone() const override { return std::make_unique<Elliptical>(*this); }
  bool prepare() override;

  std::string_view kind() const override;
  std::vector<std::string_view> parameter_names() const override;
  Parameters parameters(size_t k) const override;
  void assign(size_t k, const Parameter& parameter) override;
  void pool_shared(const double* weights) override;
  size_t free_parameters() const override;
  Symptoms symptoms(size_t k, const double* weights) const override;
  void add_redundant_columns(std::vector<size_t>& columns) const override;

  size_t scratch_size() const override;
  double cycles_per_row() const override;
  void add_log_densities(Block& block, double* scratch, double* joint) const override;
  size_t sums_size() const override {
    return (1 + width()) * (can_share() ? 2 : 1) + factor_size_ + (student_ ? size_t{kTailDerivatives} : 0);
  }
  void finish_sums(double* sums) const override;
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const override;

  void add_expected_sums(const double* totals, double* sums) const override;
  void maximise(FamilySums statistics, Step step, double* next) const override;
  void gradient(FamilySums statistics, double* out) const override;

  // A block under one component, with its gaps filled by their conditional means.
  struct Measured {
    const double* x;
    const double* distances;
    const double* observed;  // the number of cells in each row
  };
  void measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const;

 private:
  enum ParameterIndex : std::uint8_t { kLoc, kScale, kDf };
  static constexpr double kLargestEta = 10;
  // A column's variance given the earlier ones is rounding noise below about 1e-16 of its own.
  static constexpr double kRelativeFloor = 1e-13;
  // Below this share, that variance may be the floor, magnified by the regression.
  static constexpr double kSingularShare = 2.5e-11;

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

  const double* loc(size_t k) const { return at(k); }
  const double* factor(size_t k) const { return at(k) + width(); }
  double eta(size_t k) const { return student_ ? at(k)[stride() - 1] : 0; }
  const double* whitener(size_t k) const { return &whiteners_[tied_ ? 0 : k * factor_size_]; }
  size_t diagonal_index(size_t j) const { return diagonal_ ? j : triangle(j) + j; }
  double column_variance(size_t k, size_t j) const;
  double factorisation_cycles() const {
    return real((tied_ ? 1 : components()) * factor_size_) * (diagonal_ ? 4 : 4 + real(width()) / 8);
  }

  // Components with one matrix can whiten a block once, and take its second moments once, about a shared centre.
  bool can_share() const { return tied_ && !diagonal_ && components() > 1 && width() > 2; }
  void prepare_sharing();
  void accumulate_shared(const Workspace& work, size_t rows, const double* weights, double* sums) const;

  bool prepare_factor(size_t k);
  Parameter scale_parameter(size_t k) const;
  bool is_thin(size_t k, const double* weights) const;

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

  const double* tail_sums(FamilySums statistics, size_t k) const;
  void centre(FamilySums statistics, size_t k, double* next_loc, double* scatter) const;
  void factorise(double* scatter, double divisor, double* factor) const;
  void maximise_tied(FamilySums statistics, bool expand, double* next) const;
  EtaQuadratic eta_quadratic(FamilySums statistics, size_t k, bool with_scale) const;
  void maximise_df(FamilySums statistics, Step step, bool with_scale, double* next) const;

  bool student_;
  bool diagonal_;
  bool spherical_;
  bool tied_;
  bool has_redundant_column_ = false;
  size_t factor_size_;
  double log_volume_unit_ = 0;
  std::vector<double> inverse_units_;
  std::vector<double> floors_;  // on the factor's diagonal

  std::vector<double> whiteners_;  // inverses of the factors
  std::vector<double> log_peaks_;  // of the Gaussian with each factor
  std::vector<TailConstant> tail_constants_;
  Lazy<GapData> gap_data_;
  bool sharing_ = false;
  std::vector<double> shared_centre_;
  std::vector<double> whitened_locs_;  // about the shared centre
  std::vector<double> ones_;
};

}  // namespace bellmix
