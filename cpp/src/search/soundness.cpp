#include "search/soundness.hpp"

#include <algorithm>
#include <cmath>

#include "search/policy.hpp"

namespace bellmix {
namespace {

using namespace policy::soundness;  // NOLINT(google-build-using-namespace)

bool is_scored(const Model& model) { return model.specification().objective() == Objective::score; }

bool is_degenerate(const Model& model, const Model::Term& term, size_t k, const Statistics& statistics,
                   const Evidence& evidence) {
  if (term.part->group().conjugate) return false;
  const double least = is_scored(model) ? kEmptyShare * evidence.lightest : kEpsilon * statistics.total_weight();
  const bool empty = !(statistics.totals()[term.first + k] > least);
  if (empty && term.part->sums_size() > 0 && !term.part->is_held(k, 0)) return true;
  return !is_scored(model) && term.part->symptoms(k, nullptr).on_ties;
}

// Judged on one block of rows from all over the sample. Copies have the same likeliest row, so few pairs are compared.
void add_copies(const Model& model, const Sample& sample, std::vector<size_t>& found) {
  const size_t count = model.specification().components;
  if (count < 2 || model.specification().singles_out_components() || model.specification().groups[0]->given) return;
  const Scratch memory(model.components() * kBlockRows + model.joint().scratch_size());
  const size_t rows = std::min(kBlockRows, sample.size());
  const DataView all = sample.unweighted().values();
  const auto stride = static_cast<std::ptrdiff_t>(sample.size() / rows);
  Block block(Observations({sample.column(0), rows, all.columns(), stride * all.row_stride(), all.column_stride()}), 0,
              rows);
  model.joint().evaluate(block, &memory[model.components() * kBlockRows], memory.data());
  const auto density = [&](size_t k, size_t i) { return memory[k * kBlockRows + i] - model.joint().log_weights()[k]; };
  std::vector<std::pair<double, size_t>> peaks;
  for (size_t k = 0; k < count; ++k) {
    const double peak = *std::max_element(&memory[k * kBlockRows], &memory[k * kBlockRows + rows]);
    if (std::isfinite(peak)) peaks.emplace_back(peak - model.joint().log_weights()[k], k);
  }
  std::ranges::sort(peaks);
  for (size_t a = 0; a < peaks.size(); ++a) {
    for (size_t b = a + 1; b < peaks.size() && peaks[b].first - peaks[a].first < kCopyTolerance; ++b) {
      const auto agree = [&](size_t i) {
        const double gap = density(peaks[a].second, i) - density(peaks[b].second, i);
        return std::abs(gap) <= kCopyTolerance * (1 + peaks[a].first - density(peaks[a].second, i));
      };
      size_t i = 0;
      while (i < rows && agree(i)) ++i;
      if (i == rows) found.insert(found.end(), {peaks[a].second, peaks[b].second});
    }
  }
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
  return {count, sample.total_weight(), &sample, std::min(std::ranges::min(sample.weights()), 1.0)};
}

// Large data are taken as they are, since a sample would miss the few rows in question.
Evidence evidence_of(const Dataset& data) {
  const auto count = [&data](const Model& model, Statistics& statistics) {
    if (data.usable_rows() > kMostRowsCompared)
      return data.source().statistics(model, {.removal_costs = true}, statistics);
    const Sample all = data.sample(data.usable_rows(), 0);
    evidence_of(all).count_distinct(model, statistics);
  };
  return {count, data.evidence(), &data.glance(), evidence_of(data.glance()).lightest};
}

bool has_degenerated(const Model& model, const Statistics& statistics, const Evidence& evidence) {
  for (const Model::Term& term : model.terms()) {
    for (size_t k = 0; k < term.part->components(); ++k) {
      if (is_degenerate(model, term, k, statistics, evidence)) return true;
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
      bool spurious = is_degenerate(model, term, k, statistics, evidence);
      const double expected_rows = statistics.totals()[index] / statistics.total_weight() * evidence.copies;
      const bool is_plain = model.specification().objective() == Objective::likelihood;
      if (!spurious && is_plain && expected_rows < kRepeats * few && family.symptoms(k, &weights[term.first]).thin) {
        if (!drawn) evidence.count_distinct(model, drawn.emplace());
        spurious = drawn->totals()[index] < few && !stands_apart(model, family, *drawn, index);
      }
      if (spurious) collapsed.push_back(index);
    }
  }
  add_copies(model, *evidence.glance, collapsed);
  std::ranges::sort(collapsed);
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
  collapsed.erase(std::unique(collapsed.begin(), collapsed.end()), collapsed.end());
  return collapsed;
}

}  // namespace bellmix
