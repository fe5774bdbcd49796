#pragma once

#include "families/elliptical/tails.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// Gaussian and t components whose matrix is L L' + diag(s^2), with q columns in L. Nothing here has d x d entries.
//
// With M = I + L' diag(s^-2) L = R R' and A = inverse(R) L' diag(s^-2), the precision is diag(s^-2) - A' A. So for
// t = x - loc and y = A t, the distance is |t / s|^2 - |y|^2, and the steps need only the sums of y t' and of t^2.
//
// Coordinates, in column units: loc, s, the q rows of L', and eta for t.
// Sums: a record for each component, of Kernels::diagonal_moments, the q sums of y, and t's. Then each one's y t'.
class FactorFamily final : public TailedFamily {
 public:
  FactorFamily(const GroupPointer& group, size_t components);
  static double search_cost_of(const Group& group, size_t components);

  std::unique_ptr<Family> clone() const override { return std::make_unique<FactorFamily>(*this); }
  bool prepare() override;
  Parameters parameters(size_t k) const override;
  void assign(size_t k, const Parameter& parameter) override;
  void assign_all(std::span<const Parameters> parameters, const double* weights) override;
  size_t free_parameters() const override;
  Symptoms symptoms(size_t k, const double* weights) const override;
  void add_redundant_columns(Columns& columns) const override;

  size_t scratch_size() const override;
  void add_log_densities(Block& block, double* scratch, double* joint) const override;
  void measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const override;
  size_t sums_size() const override { return record_size() + rank_ * width(); }
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const override;
  void finish_sums(double* sums) const override;

  void maximise(FamilySums statistics, Step step, double* next) const override;
  void gradient(FamilySums statistics, double* out) const override;
  int steps_to_start() const override { return 3; }  // each is one power iteration

  double apply_prior(FamilySums raw, EditedSums out) override;
  double rows_needed() const override { return kRowsToDetermine * real(rank_ + (is_student() ? 2 : 1)); }
  std::vector<double> deviations(FamilySums raw, size_t k) const override;
  std::vector<std::vector<double>> shrinkage(FamilySums raw, std::span<const Treatment> treatments) const override;

 private:
  // What follows from one component's coordinates.
  struct Derived {
    std::vector<double> inverse;     // 1 / s
    std::vector<double> capacity;    // M, packed
    std::vector<double> root;        // R
    std::vector<double> unroot;      // its inverse
    std::vector<double> projection;  // A
    double log_peak = 0;             // of the Gaussian, in the user's units
    bool is_delicate = false;        // the difference of squares would lose too many digits
  };
  struct Workspace;
  class Row;
  // A prior of so many rows on each noise variance.
  struct NoisePrior {
    double rows = 0;
    const double* variances = nullptr;
  };

  size_t record_size() const override {
    return 1 + 2 * width() + rank_ + (is_student() ? size_t{kTailDerivatives} : 0);
  }
  template <class T>
  T* cross_moments(T* sums, size_t k) const {
    return sums + components() * record_size() + k * rank_ * width();
  }
  const double* noise(size_t k) const { return at(k) + width(); }
  const double* loadings(size_t k) const { return at(k) + 2 * width(); }
  double common_variance(const double* loadings, size_t j) const;
  double noise_floor(size_t k, size_t j, const double* loadings) const;
  bool derive(size_t k);
  void pack_slopes();
  // The diagonal of the precision, times the noise variance: the share of a cell's residual that is its own.
  double uniqueness(size_t k, size_t j) const;
  bool follows_from_others(size_t k, size_t j) const;
  bool is_redundant(size_t j) const;
  NoisePrior noise_prior(size_t k) const;
  double cycles_of_step() const { return real(components() * width() * (rank_ + 4) * (rank_ + 4)); }

  void load(Block& block, const Workspace& work) const;
  void find_distances(const Block& block, const Workspace& work) const;
  bool goes_alone(const Workspace& work, size_t row) const;
  void add_row_sums(const Row& row, size_t k, double weight, double responsibility, double* sums) const;

  size_t rank_;
  std::vector<double> inverse_units_;
  std::vector<double> centre_;   // of the locations
  std::vector<double> offsets_;  // of each location from that
  std::vector<Derived> derived_;
  std::vector<double> slopes_;        // all rows of every A, for one panel of columns after another
  std::vector<double> intercepts_;    // -A offset for each of those rows, and then as many zeros
  std::vector<double> pooled_noise_;  // under the score
  bool is_delicate_ = false;
};

// Columns that the products of a block take at a time, so that a strip of them stays in the nearest cache.
constexpr size_t kFactorPanel = 64;

}  // namespace bellmix
