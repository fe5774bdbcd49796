#pragma once

#include "bellmix/mixture.hpp"
#include "models/scorer.hpp"

namespace bellmix {

// The components of any mixture as a family that estimates nothing, for refitting the weights alone.
class Frozen final : public Family {
 public:
  explicit Frozen(Mixture mixture)
      : Family({.family = "frozen", .columns = {}}, mixture.weights().size(), 0),
        mixture_(std::move(mixture)),
        scorer_(&scorer_of(mixture_.law())) {}

  const Mixture& mixture() const { return mixture_; }

  size_t scratch_size() const override { return scorer_->scratch_size(); }
  double cycles_per_row() const override { return scorer_->cycles_per_row(); }
  void add_log_densities(Block& block, double* scratch, double* joint) const override {
    scorer_->add_terms_to(block, scratch, joint);
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Frozen>(*this); }
  bool prepare() override { return true; }
  std::string_view kind() const override { return "Mixture"; }
  std::vector<std::string_view> parameter_names() const override { return {}; }
  Parameters parameters(size_t /*k*/) const override { return {}; }
  void assign(size_t /*k*/, const Parameter& /*parameter*/) override {}
  size_t free_parameters() const override { return 0; }
  size_t sums_size() const override { return 0; }
  void accumulate(const Block& /*block*/, double* /*x*/, const double* /*weights*/, double* /*sums*/) const override {}
  void maximise(FamilySums /*statistics*/, Step /*step*/, double* /*next*/) const override {}
  void gradient(FamilySums /*statistics*/, double* /*out*/) const override {}

 private:
  Mixture mixture_;
  const Scorer* scorer_;
};

}  // namespace bellmix
