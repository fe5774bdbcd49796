#include "distributions/frozen.hpp"

#include "contracts/family.hpp"
#include "distributions/scorer.hpp"

namespace bellmix {
namespace {

const Scorer& scorer_in(const Group& group) { return scorer_of(group.given.value().law()); }

class Frozen final : public Family {
 public:
  Frozen(const GroupPointer& group, size_t components) : Family(group, components, 0), scorer_(&scorer_in(*group)) {}

  size_t scratch_size() const override { return scorer_->scratch_size(); }
  void add_log_densities(Block& block, double* scratch, double* joint) const override {
    scorer_->add_terms_to(block, scratch, joint);
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Frozen>(*this); }
  bool prepare() override { return true; }
  Parameters parameters(size_t /*k*/) const override { return {}; }
  void assign(size_t /*k*/, const Parameter& /*parameter*/) override {}
  size_t free_parameters() const override { return 0; }
  size_t sums_size() const override { return 0; }
  void accumulate(const Block& /*block*/, double* /*x*/, const double* /*weights*/, double* /*sums*/) const override {}
  void maximise(FamilySums /*statistics*/, Step /*step*/, double* /*next*/) const override {}
  void gradient(FamilySums /*statistics*/, double* /*out*/) const override {}

 private:
  const Scorer* scorer_;
};

}  // namespace

constexpr FamilyDescriptor kFrozen{
    .name = "frozen",
    .make = make_family<Frozen>,
    .search_cost = [](const Group& group, size_t /*components*/) { return scorer_in(group).cycles_per_row(); },
    .has_prior = false};

}  // namespace bellmix
