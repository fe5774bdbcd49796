#include "fit/selector.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bellmix/limits.hpp"
#include "fit/conversion.hpp"
#include "fit/report.hpp"
#include "fit/translate.hpp"
#include "search/policy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

const Selector::Entry* Selector::Chain::at(size_t count) const {
  const auto found = std::ranges::find(entries, count, &Entry::count);
  return found == entries.end() ? nullptr : &*found;
}

double Selector::Chain::best_score(size_t count) const {
  double best = -kInf;
  for (const Entry& entry : entries) {
    if (entry.count() <= count && entry.standing.collapsed == 0 && !entry.is_dropped)
      best = std::max(best, entry.standing.score);
  }
  return best;
}

void Selector::Chain::enter(Entry entry) {
  const auto place = std::ranges::lower_bound(entries, entry.count(), {}, &Entry::count);
  if (place == entries.end() || place->count() != entry.count()) return void(entries.insert(place, std::move(entry)));
  if (place->standing.beats(entry.standing)) {
    place->stage = std::max(place->stage, entry.stage);
  } else {
    *place = std::move(entry);
  }
}

bool Selector::Chain::can_start_from(const Chain& other) const {
  return options.family == other.options.family && options.rank == other.options.rank;
}

Selector::Selector(const Dataset& data, std::vector<FitOptions> variants, const Candidates& candidates)
    : data_(data),
      candidates_(candidates),
      chooses_counts_(candidates.n_components.empty()),
      margin_(kMargin + std::min(kMarginPerRow * data.n_samples(), kMostAddedMargin)),
      is_small_(data.usable_rows() * data.width() < kSmallCells),
      // Progress is reported on the caller's thread alone.
      cycles_(is_small_ && data.source().rows() != nullptr && !variants[0].progress ? kInf : 0) {
  for (FitOptions& variant : variants) chains_.push_back({std::move(variant)});
}

// The criteria are for many rows in every component, and let a few stray rows have one of their own. So a count that
// the library chose is kept only if such components repay their parameters twice over by BIC.
void Selector::drop_unsupported(Chain& chain) const {
  double best = kInf;
  for (size_t i = 0; i < chain.entries.size() && chooses_counts_; ++i) {
    Entry& entry = chain.entries[i];
    const MixtureFit& fit = entry.fit;
    double small = 0;
    for (size_t k = 0; k < entry.count(); ++k) {
      const bool is_mass = std::ranges::count(fit.point_masses, k, &PointMass::component) > 0;
      small += !is_mass && fit.model.weights()[k] * fit.n_samples < kRowsToDetermine ? 1 : 0;
    }
    const Entry& before = chain.entries[i > 0 ? i - 1 : 0];
    const double each =
        real(fit.n_parameters - before.fit.n_parameters) / real(std::max<size_t>(entry.count() - before.count(), 1));
    entry.is_dropped = small > 0 && best - fit.bic < small * each * std::log(fit.n_samples);
    if (!entry.is_dropped && fit.n_spurious() == 0) best = std::min(best, fit.bic);
  }
}

// On few rows BIC cannot afford correlations, and a form without them cuts a slanted cluster in two instead. So such a
// count does not win if a form with correlations has fewer components and a lower AIC.
void Selector::drop_stand_ins() {
  const auto can_turn = [](const Entry& entry) { return entry.model.specification().groups[0]->has_correlations(); };
  std::vector<const Entry*> turning;
  for (const Chain& chain : chains_) {
    for (const Entry& entry : chain.entries) {
      if (can_turn(entry) && !entry.is_dropped && entry.standing.collapsed == 0) turning.push_back(&entry);
    }
  }
  for (Chain& chain : chains_) {
    for (Entry& entry : chain.entries) {
      const auto is_beaten = [&](const Entry* other) { return entry.standing.beats(other->standing); };
      const auto explains = [&](const Entry* other) {
        return other->count() < entry.count() && other->fit.aic < entry.fit.aic;
      };
      if (!can_turn(entry) && std::ranges::all_of(turning, is_beaten) && std::ranges::any_of(turning, explains))
        entry.is_dropped = true;
    }
  }
}

std::vector<Selector::Place> Selector::places() {
  for (Chain& chain : chains_) drop_unsupported(chain);
  if (chooses_counts_) drop_stand_ins();
  std::vector<Place> all;
  for (Chain& chain : chains_) {
    for (Entry& entry : chain.entries) {
      if (!entry.is_dropped) all.push_back({&chain, &entry});
    }
  }
  return all;
}

std::vector<Selector::Place> Selector::ranked() {
  std::vector<Place> all = places();
  std::ranges::stable_sort(all,
                           [](const Place& a, const Place& b) { return a.entry->standing.beats(b.entry->standing); });
  return all;
}

Selector::Entry Selector::entry_of(const FitOptions& options, Solution solution, Stage stage) const {
  MixtureFit fit = report(data_, options, solution);
  // All collapsed fits rank alike, since a larger count has more components to lose.
  const Standing standing{std::min<size_t>(fit.n_spurious(), 1),
                          -std::array{fit.bic, fit.aic, fit.icl}.at(static_cast<size_t>(candidates_.criterion))};
  if (fit.stop_reason == StopReason::callback) stage = Stage::settled;
  return {std::move(solution.model), std::move(fit), standing, stage};
}

// A candidate with a component to spare creeps for hundreds of steps, which gain far less than the margin.
Selector::Entry Selector::fitted(const Problem& problem, const FitOptions& options, Effort effort,
                                 const Hints& hints) const {
  if (problem.start.components() == 1)
    return entry_of(options, solve(problem, options, effort, {.is_compared = true}), Stage::settled);
  if (effort == Effort::full || options.n_init)
    return entry_of(options, solve(problem, options, effort, hints), Stage::settled);
  FitOptions rough = options;
  if (options.tol > 0) rough.tol = std::max(options.tol, kScreeningGain / data_.evidence());
  if (!is_small_) rough.max_iter = problem.runs.at_most(kScreeningIterations);
  return entry_of(options, solve(problem, rough, effort, hints), Stage::screened);
}

Selector::Entry Selector::followed(const Chain& chain, const std::vector<const Entry*>& sources) const {
  const Problem problem = problem_for(data_, sources[0]->count(), chain.options);
  Hints hints;
  for (const Entry* source : sources)
    hints.guesses.push_back(converted(source->model, problem.start, data_.is_table()));
  return fitted(problem, chain.options, Effort::follow, hints);
}

// The likeliest go first, since a gain of theirs can spare the rest.
bool Selector::settle() {
  for (bool any = false;; any = true) {
    std::vector<Place> contenders = ranked();
    const double bar = contenders[0].entry->standing.score - margin_;
    const Entry* best = contenders[0].entry;
    std::erase_if(contenders, [&](const Place& place) {
      const bool is_open =
          place.entry->stage == Stage::screened || (place.entry == best && best->stage == Stage::scored);
      return !is_open || place.entry->standing.score < bar;
    });
    if (contenders.empty()) return any;
    parallel_for(std::min(contenders.size(), is_small_ ? kSmallBatch : 1), cycles_, [&](size_t i) {
      const auto [chain, entry] = contenders[i];
      const bool has_successor = entry->has_successor;
      *entry =
          fitted(problem_for(data_, entry->count(), chain->options), chain->options, Effort::full, {&entry->model});
      entry->has_successor = has_successor;
    });
  }
}

Selection Selector::result() && {
  const std::vector<Place> all = places();
  std::vector<Standing> standings(all.size());
  std::ranges::transform(all, standings.begin(), [](const Place& place) { return place.entry->standing; });
  Selection selection{.fits = {}, .ranking = ranking(standings)};
  selection.best = selection.ranking[0];
  const Chain& winner = *all[selection.best].chain;
  selection.is_cut_short =
      chooses_counts_ && winner.entries.back().count() >= kMaxSelectedComponents && still_falls(winner);
  for (const auto& [chain, entry] : all) {
    selection.fits.push_back(std::move(entry->fit));
    selection.options.push_back(chain->options);
  }
  return selection;
}

}  // namespace bellmix
