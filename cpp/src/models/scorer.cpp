#include "models/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "em/scoring.hpp"
#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "models/mixture_law.hpp"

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

bool can_share_a_term(const Law& a, const Law& b) {
  const auto period = [](const Law& law) { return law.space().turn.value_or(Turn{}).period; };
  return !a.family().empty() && a.family() == b.family() && a.kind() == b.kind() && period(a) == period(b);
}

CovarianceType cheapest_form(std::span<const Law* const> laws, const std::vector<Parameters>& parameters) {
  if (std::ranges::all_of(laws, &Law::is_diagonal)) return CovarianceType::diag;
  const auto same_matrix = [&](const Parameters& own) { return own[1].values == parameters[0][1].values; };
  return std::ranges::all_of(parameters, same_matrix) ? CovarianceType::tied : CovarianceType::full;
}

std::unique_ptr<Family> family_of(std::span<const Law* const> laws, const std::vector<size_t>& columns) {
  const Space& space = laws[0]->space();
  std::vector<Parameters> parameters;
  for (const Law* law : laws) parameters.push_back(law->parameters());
  const Group group{.family = std::string(laws[0]->family()),
                    .columns = columns,
                    .profiles = std::vector(columns.size(), ColumnProfile{.turn = space.turn.value_or(Turn{})}),
                    .multivariate = space.multivariate,
                    .covariance_type = cheapest_form(laws, parameters)};
  std::unique_ptr<Family> family = family_named(group.family).make(group, laws.size());
  const std::vector<std::string_view> names = family->parameter_names();
  for (size_t k = 0; k < laws.size(); ++k) {
    for (const std::string_view name : names) family->assign(k, parameter_named(parameters[k], name));
  }
  family->hold_all();
  family->prepare();
  return family;
}

}  // namespace

Scorer::Scorer(std::span<const Law* const> components, std::span<const double> weights) : Joint(components.size()) {
  std::ranges::transform(weights, log_weights().begin(), [](double weight) { return std::log(weight); });
  std::vector<size_t> columns(components[0]->space().dimension);
  std::iota(columns.begin(), columns.end(), 0);
  add_terms(components, columns, 0);
}

void Scorer::add_terms(std::span<const Law* const> laws, const std::vector<size_t>& columns, size_t first) {
  for (size_t begin = 0, end = 0; begin < laws.size(); begin = end) {
    const Law& law = *laws[begin];
    for (end = begin + 1; end < laws.size() && can_share_a_term(law, *laws[end]);) ++end;
    if (law.family().empty()) {
      add(std::make_unique<AnyLaw>(law, columns), first + begin);
    } else {
      add(family_of(laws.subspan(begin, end - begin), columns), first + begin);
    }
  }
}

const Scorer& scorer_of(const Law& law) {
  Law::ScorerCache& cache = law.scorer_cache();
  const std::scoped_lock lock(cache.mutex);
  if (cache.scorer) return *cache.scorer;
  std::vector<const Law*> components = {&law};
  std::vector<double> weights = {1.0};
  if (const auto* mixture = dynamic_cast<const MixtureLaw*>(&law)) {
    components.clear();
    for (const Distribution& component : mixture->components()) components.push_back(&component.law());
    weights = mixture->weights();
  }
  cache.scorer = std::make_shared<const Scorer>(components, weights);
  return *cache.scorer;
}

}  // namespace bellmix
