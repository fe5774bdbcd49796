#include "search/soundness.hpp"

#include <algorithm>
#include <cmath>

#include "search/policy.hpp"

namespace bellmix {
namespace {

using namespace policy::soundness;  // NOLINT(google-build-using-namespace)

bool is_degenerate(const Model::Term& term, size_t k, const Statistics& statistics) {
  const bool empty = !(statistics.totals()[term.first + k] > kEpsilon * statistics.total_weight());
  return (empty && term.part->sums_size() > 0 && !term.part->is_held(k, 0)) || term.part->symptoms(k, nullptr).on_ties;
}

// Any d + 1 rows lie flat, so only the others are evidence. A real cluster repays its parameters twice over by BIC.
bool stands_apart(const Model& model, const Family& family, const Statistics& drawn, size_t k) {
  const double rows = drawn.totals()[k];
  const double evidence = drawn.removal_costs()[k] * (rows - real(family.group().columns.size() + 1)) / rows;
  return evidence > real(model.free_parameters() + 1) / real(model.components()) * std::log(drawn.total_weight());
}

}  // namespace

Evidence evidence_of(const Sample& sample) {
  const auto count = [&sample](const Model& model, Statistics& statistics) {
    gather_statistics(model, sample.unweighted().with(Channel::weights, sample.distinct_rows()),
                      {.removal_costs = true}, statistics);
  };
  return {count, sample.total_copies()};
}

// Large data are taken as they are, since a sample would miss the few rows in question.
Evidence evidence_of(const Dataset& data) {
  const auto count = [&data](const Model& model, Statistics& statistics) {
    if (data.usable_rows() > kMostRowsCompared)
      return data.source().statistics(model, {.removal_costs = true}, statistics);
    const Sample all = data.sample(data.usable_rows(), 0);
    evidence_of(all).count_distinct(model, statistics);
  };
  return {count, real(data.usable_rows()) * data.glance().total_copies() / real(data.glance().size())};
}

bool has_degenerated(const Model& model, const Statistics& statistics) {
  for (const Model::Term& term : model.terms()) {
    for (size_t k = 0; k < term.part->components(); ++k) {
      if (is_degenerate(term, k, statistics)) return true;
    }
  }
  return false;
}

std::vector<size_t> collapsed_components(const Model& model, const Statistics& statistics, const Evidence& evidence) {
  const std::vector<double> weights = model.weights();
  std::optional<Statistics> drawn;
  std::vector<size_t> collapsed;
  for (const Model::Term& term : model.terms()) {
    const Family& family = *term.part;
    const double few = kRowsPerColumn * real(family.group().columns.size());
    for (size_t k = 0; k < family.components(); ++k) {
      const size_t index = term.first + k;
      bool spurious = is_degenerate(term, k, statistics);
      const double expected_rows = statistics.totals()[index] / statistics.total_weight() * evidence.copies;
      if (!spurious && expected_rows < kRepeats * few && family.symptoms(k, &weights[term.first]).thin) {
        if (!drawn) evidence.count_distinct(model, drawn.emplace());
        spurious = drawn->totals()[index] < few && !stands_apart(model, family, *drawn, index);
      }
      if (spurious && std::ranges::find(collapsed, index) == collapsed.end()) collapsed.push_back(index);
    }
  }
  std::ranges::sort(collapsed);
  return collapsed;
}

}  // namespace bellmix
