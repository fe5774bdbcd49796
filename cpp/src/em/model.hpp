#pragma once

#include <span>
#include <vector>

#include "contracts/family.hpp"
#include "em/evaluation.hpp"
#include "em/specification.hpp"

namespace bellmix {

// What a pass learns, about the model's current coordinates. Statistics of one model merge by addition.
class Statistics {
 public:
  void resize(size_t components, size_t family_sums) {
    components_ = components;
    values_.resize(kHeader + 2 * components + family_sums);
    edited_.clear();
  }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

  double log_likelihood() const { return values_[0]; }
  // The sum of the log of each row's largest responsibility.
  double log_certainty() const { return values_[1]; }
  std::span<const double> totals() const { return values().subspan(kHeader, components_); }
  // The log-likelihood that each component's rows would lose without it, if the pass was asked for that.
  std::span<const double> removal_costs() const { return values().subspan(kHeader + components_, components_); }
  const double* family_sums() const { return values_.data() + kHeader + 2 * components_; }
  double total_weight() const;

  static constexpr size_t kHeader = 2;

 private:
  size_t components_ = 0;
  std::vector<double> values_;
  // Under a prior, Model::evaluate puts here the totals for the weights, then each term's totals, extras and sums.
  std::vector<double> edited_;
  friend class Model;
};

// A mixture while it is being fitted. Its coordinates are the log weights, then those of each family.
class Model {
 public:
  using Term = Joint<Family>::Term;

  // Each family starts where it chooses, and the weights are equal. Call restore_held() before use.
  explicit Model(Specification specification);
  Model(const Model& other);
  Model& operator=(const Model& other) { return *this = Model(other); }
  Model(Model&&) = default;
  Model& operator=(Model&&) = default;
  ~Model() = default;

  // The same coordinates under a specification that differs only in what it holds, prepared.
  Model under(Specification specification) const;

  const Specification& specification() const { return *specification_; }
  // With the background. The terms are those of the groups, and then that of the background.
  size_t components() const { return joint_.components(); }
  const Joint<Family>& joint() const { return joint_; }
  const std::vector<Term>& terms() const { return joint_.terms(); }
  std::vector<double>& log_weights() { return joint_.log_weights(); }
  std::vector<double> weights() const;
  size_t free_parameters() const;

  Columns redundant_columns() const;
  // Of a pass, for each row: see FamilyDescriptor::search_cost.
  double search_cost() const;

  // These two take from a model on the same groups: a component's weight and own coordinates, and the shared ones.
  void copy_component(size_t k, const Model& other, size_t from);
  void copy_shared(const Model& other);
  // Component k of the result is order[k] of this. Nothing may be held for one component alone.
  Model reordered(const std::vector<size_t>& order) const;
  // Puts back what is held after those, and prepares.
  void restore_held();

  size_t coordinate_count() const { return coordinate_count_; }
  void read(double* coordinates) const;
  // Sets the coordinates and prepares. If that returns false, the model must be written again before use.
  bool write(const double* coordinates);
  bool prepare();

  FamilySums raw_sums(const Statistics& statistics, size_t term) const;
  size_t family_sums_size() const { return family_sums_size_; }
  void accumulate(const Block& block, double* scratch, const double* responsibilities, double* family_sums) const;
  void finish_sums(double* family_sums) const;
  // Adds what rows of this total weight, drawn from the model, would give on average.
  void add_expected(double weight, Statistics& statistics) const;
  // Also adds the prior to the statistics, so it must come before the next two.
  Evaluation evaluate(Statistics& statistics);
  void maximise(const Statistics& statistics, Step step, double* next) const;
  void gradient(const Statistics& statistics, double* out) const;

 private:
  // The family's components are those from `first` on.
  void add(std::unique_ptr<Family> family, size_t first);

  struct FreeWeights {
    double share;  // of the whole weight
    double total;  // of their responsibilities
  };
  std::span<const double> weight_totals(const Statistics& statistics) const;
  double score_weights(const Statistics& statistics, const double* log_factors, double* totals) const;
  double variational_weights(const Statistics& statistics, const double* log_factors, double* totals) const;
  FreeWeights free_weights(std::span<const double> totals) const;
  template <class Visit>
  void for_each_family(const Statistics& statistics, double* coordinates, const Visit& visit) const;

  std::shared_ptr<const Specification> specification_;
  Joint<Family> joint_;
  std::vector<bool> weight_held_;
  size_t coordinate_count_;
  size_t family_sums_size_ = 0;
};

}  // namespace bellmix
