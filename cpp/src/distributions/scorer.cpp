#include "distributions/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "contracts/family.hpp"
#include "contracts/scoring.hpp"
#include "distributions/mixture_law.hpp"
#include "distributions/product_law.hpp"
#include "families/registry.hpp"

namespace bellmix {
namespace {

// One component that no family scores, such as a mixture within a mixture.
class AnyLaw final : public Densities {
 public:
  AnyLaw(const Law& law, std::vector<size_t> columns)
      : law_(law), columns_(std::move(columns)), ones_(columns_.size(), 1.0) {}

  size_t scratch_size() const override { return (columns_.size() + 1) * kBlockRows; }
  double cycles_per_row() const override { return 20 * real(columns_.size()); }

  void add_log_densities(Block& block, double* x, double* joint) const override {
    block.load(columns_, ones_.data(), x);
    double* own = x + columns_.size() * kBlockRows;
    if (law_.space().multivariate) {
      const DataView rows(x, block.rows(), columns_.size(), sizeof(double), kBlockRows * sizeof(double));
      score_rows(scorer_of(law_), rows, {.log_density = own});
    } else {
      law_.log_density(x, block.rows(), own);
    }
    for (size_t i = 0; i < block.rows(); ++i) {
      // NaN comes from cells that are all missing, which tell nothing, or from an infinite angle.
      if (!std::isnan(own[i]) || std::isinf(x[i])) joint[i] += std::min(own[i], std::numeric_limits<double>::max());
    }
  }

 private:
  const Law& law_;
  std::vector<size_t> columns_;
  std::vector<double> ones_;
};

const std::vector<Product::Part>* parts_of(const Law& law) {
  return law.kind() == "Product" ? &static_cast<const ProductLaw&>(law).parts() : nullptr;
}

// Components of one mixture already share their turns.
bool can_share_terms(const Law& a, const Law& b) {
  if (a.kind() != b.kind() || a.rank() != b.rank()) return false;
  if (parts_of(a) != nullptr)
    return std::ranges::equal(*parts_of(a), *parts_of(b), {}, &Product::Part::columns, &Product::Part::columns);
  return a.is_scored_by_family() && b.is_scored_by_family();
}

CovarianceType cheapest_form(std::span<const Law* const> laws, const std::vector<Parameters>& parameters) {
  if (laws[0]->rank() > 0) return CovarianceType::factor;
  if (std::ranges::all_of(laws, &Law::is_diagonal)) return CovarianceType::diag;
  const auto same_matrix = [&](const Parameters& own) { return own[1].values == parameters[0][1].values; };
  return std::ranges::all_of(parameters, same_matrix) ? CovarianceType::tied : CovarianceType::full;
}

std::unique_ptr<Family> family_of(std::span<const Law* const> laws, const std::vector<size_t>& columns) {
  const Space& space = laws[0]->space();
  std::vector<Parameters> parameters;
  for (const Law* law : laws) parameters.push_back(law->parameters());
  std::vector<ColumnProfile> profiles;
  profiles.reserve(columns.size());
  for (size_t j = 0; j < columns.size(); ++j) {
    profiles.push_back({.is_angle = space.turn_of(j).has_value(), .turn = space.turn_of(j).value_or(Turn{})});
  }
  const FamilyDescriptor& descriptor = family_of_kind(laws[0]->kind());
  const FormDescriptor* form = descriptor.has_forms ? &form_of(cheapest_form(laws, parameters)) : nullptr;
  Group group{
      &descriptor, columns, std::move(profiles), form, {.multivariate = space.multivariate, .rank = laws[0]->rank()}};
  std::unique_ptr<Family> family = descriptor.make(std::make_shared<const Group>(std::move(group)), laws.size());
  family->assign_all(parameters, std::vector(laws.size(), 1.0).data());
  family->hold_all();
  family->prepare();
  return family;
}

void add_terms(Scorer& scorer, std::span<const Law* const> laws, const Columns& columns, size_t first) {
  for (size_t begin = 0, end = 0; begin < laws.size(); begin = end) {
    const Law& law = *laws[begin];
    for (end = begin + 1; end < laws.size() && can_share_terms(law, *laws[end]);) ++end;
    if (const std::vector<Product::Part>* parts = parts_of(law)) {
      for (size_t index = 0; index < parts->size(); ++index) {
        std::vector<const Law*> alike;
        for (size_t k = begin; k < end; ++k) alike.push_back(&(*parts_of(*laws[k]))[index].distribution.law());
        add_terms(scorer, alike, picked(columns, (*parts)[index].columns), first + begin);
      }
    } else if (!law.is_scored_by_family()) {
      scorer.add(std::make_unique<AnyLaw>(law, columns), first + begin);
    } else {
      scorer.add(family_of(laws.subspan(begin, end - begin), columns), first + begin);
    }
  }
}

Scorer scorer_for(std::span<const Law* const> components, std::span<const double> weights) {
  Scorer scorer(components.size());
  std::ranges::transform(weights, scorer.log_weights().begin(), [](double weight) { return std::log(weight); });
  add_terms(scorer, components, first_indices(components[0]->space().dimension), 0);
  return scorer;
}

}  // namespace

const Scorer& scorer_of(const Law& law) {
  return law.scorer().get([&] {
    const auto* mixture = dynamic_cast<const MixtureLaw*>(&law);
    if (mixture == nullptr) return scorer_for(std::vector{&law}, std::vector{1.0});
    std::vector<const Law*> components;
    for (const Distribution& component : mixture->components()) components.push_back(&component.law());
    return scorer_for(components, mixture->weights());
  });
}

}  // namespace bellmix
