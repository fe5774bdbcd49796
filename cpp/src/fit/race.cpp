// A Selector on many rows. Every candidate is fitted to a sample, and scored on all rows. More rows can only favour
// richer models, so the best is then challenged by its next count, and by the rivals that the sample held back.

#include <algorithm>
#include <optional>

#include "families/registry.hpp"
#include "fit/candidates.hpp"
#include "fit/conversion.hpp"
#include "fit/selector.hpp"
#include "fit/translate.hpp"
#include "search/policy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

// On thousands of rows, a count gains something until the rows are described. So the first without a gain end it.
void Selector::screen_until_past_best(const std::vector<size_t>& counts) {
  if (!chooses_counts_) return add_to_all(counts);
  for (const size_t count : counts) {
    add_to_all({count});
    if (count >= ranked()[0].entry->count() + kCountsPastBest) return;
  }
  extend();
}

Selector::Entry Selector::scored(const Chain& chain, const Entry& on_sample) const {
  const Problem problem = problem_for(data_, on_sample.count(), chain.options);
  Model model = converted(on_sample.model, problem.start, data_.is_table());
  if (on_sample.count() > 1 && on_sample.fit.collapsed.empty()) {
    Statistics statistics;
    data_.source().statistics(model, {.needs_sums = false}, statistics);
    const double total = statistics.log_likelihood();
    if (total / statistics.total_weight() > on_sample.fit.log_likelihood / on_sample.fit.n_samples - kMostDrop)
      return entry_of(chain.options,
                      {std::move(model), std::move(statistics), total, {}, StopReason::max_iter, {}, false},
                      Stage::scored);
  }
  // A floor, a constant column or the lack of a wild row is the sample's own.
  return fitted(problem, chain.options, Effort::follow, {nullptr, {std::move(model)}});
}

// A cluster that the sample missed may have a shape of its own, so it is sought in the form that frees the matrices.
Selector::Chain& Selector::freed(Chain& chain) {
  const FormTraits& traits = form_of(chain.options.covariance_type).traits;
  const CovarianceType form = traits.correlated ? CovarianceType::full : CovarianceType::diag;
  for (Chain& other : chains_) {
    if (chain.can_start_from(other) && other.options.covariance_type == form) return other;
  }
  return chain;
}

bool Selector::try_next_count(const std::vector<size_t>& counts) {
  const auto [chain, best] = ranked()[0];
  if (std::exchange(best->has_successor, true)) return false;
  const auto listed = std::ranges::upper_bound(counts, best->count());
  const size_t next = chooses_counts_ || listed == counts.end() ? best->count() + 1 : *listed;
  if (next > (chooses_counts_ ? most_components(data_, chain->options) : counts.back())) return false;
  Chain& searched = freed(*chain);
  const Model lead =
      converted(best->model, problem_for(data_, best->count(), searched.options).start, data_.is_table());
  const Hints hints{next == best->count() + 1 ? &lead : nullptr};
  Entry found = fitted(problem_for(data_, next, searched.options), searched.options, Effort::quick, hints);
  const double gain = found.fit.log_likelihood - best->fit.log_likelihood;
  if (&searched != chain && gain > kClearFall) chain->enter(followed(*chain, {&found}));
  searched.enter(std::move(found));
  return true;
}

// A larger count can win for a rare cluster that one of its components happened on, with another to spare.
bool Selector::try_previous_count(size_t counts_seen) {
  const auto [chain, best] = ranked()[0];
  const size_t count = best->count() - 1;
  const Entry* before = chain->at(count);
  if (count <= counts_seen || before == nullptr || before->stage != Stage::scored ||
      best->model.specification().singles_out_components())
    return false;
  Statistics statistics;
  data_.source().statistics(best->model, {.removal_costs = true, .needs_sums = false}, statistics);
  std::vector<size_t> order = first_indices(best->count());
  std::ranges::stable_sort(order, std::greater(), [&](size_t k) { return statistics.removal_costs()[k]; });
  Hints hints;
  for (size_t i = 0; i < std::min(kRemovalsTried, order.size()); ++i) {
    std::swap(order[count - i], order[count]);
    hints.guesses.push_back(best->model.reordered(order));  // whose last is left out
  }
  chain->enter(fitted(problem_for(data_, count, chain->options), chain->options, Effort::follow, hints));
  return true;
}

// A fit to m of n rows falls short on them all by about n / m in the criterion, for each parameter.
bool Selector::try_rivals(size_t sample_rows, size_t counts_seen) {
  const auto [winner, best] = ranked()[0];
  const double shortfall = kShortfall * real(data_.usable_rows()) / real(sample_rows);
  std::vector<std::pair<Chain*, Entry>> rivals;
  for (Chain& chain : chains_) {
    const Entry* likeliest = nullptr;
    const auto hope = [&](const Entry& entry) {
      return entry.standing.score + shortfall * real(entry.fit.n_parameters);
    };
    for (const Entry& entry : chain.entries) {
      const bool is_open =
          entry.stage == Stage::scored && entry.count() <= best->count() && hope(entry) > best->standing.score;
      if (is_open && (likeliest == nullptr || hope(entry) > hope(*likeliest))) likeliest = &entry;
    }
    const Entry* own = chain.at(best->count());
    const bool is_behind = own == nullptr || (own->stage == Stage::scored && best->count() > counts_seen);
    const bool is_missing = is_behind && chain.can_start_from(*winner);
    if (is_missing) rivals.emplace_back(&chain, followed(chain, {best}));
    if (!is_missing && likeliest != nullptr) rivals.emplace_back(&chain, followed(chain, {likeliest}));
  }
  for (auto& [chain, entry] : rivals) chain->enter(std::move(entry));
  return !rivals.empty();
}

bool Selector::race(const std::vector<size_t>& counts) {
  const size_t size =
      std::max({kLeastRacedRows, kRacedRowsPerColumn * data_.width(), kRacedRowsPerCount * counts.back()});
  if (data_.usable_rows() <= kLeastRacedSamples * size || chains_[0].options.n_init) return false;
  const Sample sample = data_.sample(size, chains_[0].options.seed);
  MemorySource source(sample.rows());
  std::vector<FitOptions> variants;
  for (const Chain& chain : chains_) variants.emplace_back(chain.options).progress = nullptr;
  std::optional<Dataset> few;
  std::optional<Selector> first;
  try {
    first.emplace(few.emplace(source, data_.is_table(), data_.names(), WeightType::counts), std::move(variants),
                  candidates_);
    first->screen_until_past_best(counts);
  } catch (const std::invalid_argument&) {
    return false;  // the sample lacks something, such as any value of a column, or else all rows will say what is wrong
  }
  const bool is_parallel = data_.source().rows() != nullptr && !chains_[0].options.progress;
  parallel_for(chains_.size(), is_parallel ? kInf : 0, [&](size_t i) {
    for (const Entry& entry : first->chains_[i].entries) chains_[i].enter(scored(chains_[i], entry));
  });
  const size_t counts_seen = first->ranked()[0].entry->count();
  for (bool goes_on = true; goes_on;) {
    const Place best = ranked()[0];
    if (best.entry->stage == Stage::scored) best.chain->enter(followed(*best.chain, {best.entry}));
    goes_on =
        try_previous_count(counts_seen) || try_rivals(sample.size(), counts_seen) || try_next_count(counts) || settle();
  }
  return true;
}

}  // namespace bellmix
