#include "bellmix/select.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "bellmix/limits.hpp"
#include "bellmix/runtime.hpp"
#include "families/registry.hpp"
#include "fit/candidates.hpp"
#include "fit/conversion.hpp"
#include "fit/entry_points.hpp"
#include "fit/report.hpp"
#include "fit/translate.hpp"
#include "search/policy.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

struct Entry {
  Model model;
  MixtureFit fit;
  Standing standing;
  bool settled;  // a longer search is not needed
  bool is_dropped = false;

  size_t count() const { return model.specification().components; }
};

// One family, form and rank, at rising counts.
struct Chain {
  FitOptions options;
  std::vector<Entry> entries = {};

  const Entry* at(size_t count) const {
    const auto found = std::ranges::find(entries, count, &Entry::count);
    return found == entries.end() ? nullptr : &*found;
  }

  // Of the sound fits with up to so many components.
  double best_score(size_t count = SIZE_MAX) const {
    double best = -kInf;
    for (const Entry& entry : entries) {
      if (entry.count() <= count && entry.standing.collapsed == 0 && !entry.is_dropped)
        best = std::max(best, entry.standing.score);
    }
    return best;
  }
};

class Selector {
 public:
  Selector(const Dataset& data, std::vector<FitOptions> variants, const Candidates& candidates)
      : data_(data),
        criterion_(candidates.criterion),
        chooses_counts_(candidates.n_components.empty()),
        margin_(kMargin + kMarginPerRow * data.n_samples()),
        is_small_(data.usable_rows() * data.width() < kSmallCells),
        // Progress is reported on the caller's thread alone.
        cycles_(is_small_ && data.source().rows() != nullptr && !variants[0].progress ? kInf : 0) {
    for (FitOptions& variant : variants) chains_.push_back({std::move(variant)});
  }

  // A linked form starts from the fits of the forms on either side of it, so those go first.
  void screen(const std::vector<size_t>& counts) {
    for (const bool follows : {false, true}) {
      parallel_for(chains_.size(), cycles_, [&](size_t i) {
        Chain& chain = chains_[chains_.size() - 1 - i];
        if (neighbours_of(chain).empty() == follows) return;
        const size_t most = chooses_counts_ ? std::max(most_components(data_, chain.options), counts[0]) : SIZE_MAX;
        for (size_t at = 0; at < counts.size() && counts[at] <= most; ++at) add(chain, counts[at]);
        dismiss_late_collapses(chain);
      });
    }
  }

  // A short search can miss what another form found. So each fit within reach is also run from the best at its count.
  void share() {
    const std::vector<Place> all = places();
    const std::vector<size_t> order = ranking_of(all);
    std::vector<std::optional<Entry>> rivals(all.size());
    parallel_for(all.size(), cycles_, [&](size_t i) {
      const Chain& chain = *all[i].chain;
      const Entry& entry = *all[i].entry;
      if (entry.settled || chain.options.rank ||
          entry.standing.score < all[order[0]].entry->standing.score - kReach * margin_)
        return;
      const auto source = std::ranges::find_if(order, [&](size_t other) {
        const FitOptions& theirs = all[other].chain->options;
        return other != i && all[other].entry->count() == entry.count() && theirs.family == chain.options.family &&
               !theirs.rank;
      });
      if (source == order.end()) return;
      const Problem problem = problem_for(data_, entry.count(), chain.options);
      const Model guess = converted(all[*source].entry->model, problem.start, data_.is_table());
      rivals[i] = fitted(problem, chain.options, Effort::follow, {nullptr, {entry.model, guess}});
    });
    for (size_t i = 0; i < all.size(); ++i) {
      if (rivals[i]) *all[i].entry = std::move(*rivals[i]);
    }
  }

  // Adds a count to each chain whose criterion still clearly falls. False if there is none.
  bool extend() {
    std::vector<Chain*> open;
    std::ranges::for_each(chains_, [&](Chain& chain) { drop_unsupported(chain); });
    for (Chain& chain : chains_) {
      if (chooses_counts_ && still_falls(chain) && chain.entries.back().count() < most_components(data_, chain.options))
        open.push_back(&chain);
    }
    for (Chain* chain : open) add(*chain, chain->entries.back().count() + 1);
    return !open.empty();
  }

  // Among many clusters, the criterion can be level for a long way, as from the rows of a grid to its cells. So the
  // best chain also tries twice its count, and goes on to there if that is better. False if it is not.
  bool leap() {
    const std::vector<Place> all = places();
    const Place best = all[ranking_of(all)[0]];
    Chain& chain = *best.chain;
    const size_t count = std::min(2 * best.entry->count(), most_components(data_, chain.options));
    if (!chooses_counts_ || best.entry->count() + kLookBack <= kUsualCounts || count <= chain.entries.back().count())
      return false;
    Entry probe = fitted(problem_for(data_, count, chain.options), chain.options, Effort::quick, {});
    if (!probe.standing.beats(best.entry->standing, kClearFall)) return false;
    while (chain.entries.back().count() < count) add(chain, chain.entries.back().count() + 1);
    if (probe.standing.beats(chain.entries.back().standing)) chain.entries.back() = std::move(probe);
    return true;
  }

  // Gives the full search to every candidate that could still win. The likeliest go first, since a gain of theirs can
  // spare the rest.
  void settle() {
    for (;;) {
      const std::vector<Place> all = places();
      const std::vector<size_t> order = ranking_of(all);
      std::vector<Place> contenders;
      for (const size_t i : order) {
        const bool near = all[i].entry->standing.score >= all[order[0]].entry->standing.score - margin_;
        if (near && !all[i].entry->settled && contenders.size() < (is_small_ ? kSmallBatch : 1))
          contenders.push_back(all[i]);
      }
      if (contenders.empty()) return;
      parallel_for(contenders.size(), cycles_, [&](size_t i) {
        const auto [chain, entry] = contenders[i];
        const Problem problem = problem_for(data_, entry->count(), chain->options);
        *entry = fitted(problem, chain->options, Effort::full, {&entry->model});
      });
    }
  }

  Selection result() && {
    const std::vector<Place> all = places();
    Selection selection{.fits = {}, .ranking = ranking_of(all)};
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

 private:
  struct Place {
    Chain* chain;
    Entry* entry;
  };

  std::vector<Place> places() {
    std::vector<Place> all;
    for (Chain& chain : chains_) {
      drop_unsupported(chain);
      for (Entry& entry : chain.entries) {
        if (!entry.is_dropped) all.push_back({&chain, &entry});
      }
    }
    return all;
  }

  static std::vector<size_t> ranking_of(const std::vector<Place>& all) {
    std::vector<Standing> standings(all.size());
    std::ranges::transform(all, standings.begin(), [](const Place& place) { return place.entry->standing; });
    return ranking(standings);
  }

  Entry fitted(const Problem& problem, const FitOptions& options, Effort effort, const Hints& hints) const {
    Solution solution = solve(problem, options, effort, hints);
    MixtureFit fit = report(data_, options, solution);
    const bool settled = effort == Effort::full || problem.start.components() == 1 || options.n_init ||
                         fit.stop_reason == StopReason::callback;
    // All collapsed fits rank alike, since a larger count has more components to lose.
    const Standing standing{std::min<size_t>(fit.n_spurious(), 1),
                            -std::array{fit.bic, fit.aic, fit.icl}.at(static_cast<size_t>(criterion_))};
    return {std::move(solution.model), std::move(fit), standing, settled};
  }

  // The chains of a linked form's tied and free forms, if both are there.
  std::vector<const Chain*> neighbours_of(const Chain& chain) const {
    const FormDescriptor& form = form_of(chain.options.covariance_type);
    std::vector<const Chain*> found;
    for (const Chain& other : chains_) {
      const FormDescriptor* own = &form_of(other.options.covariance_type);
      if (other.options.family == chain.options.family && (own == form.tied || own == form.freed))
        found.push_back(&other);
    }
    if (found.size() < 2 || chain.options.n_init) found.clear();
    return found;
  }

  // Each count starts from the one before, so the likelihood rises along the way.
  void add(Chain& chain, size_t count) const {
    const Problem problem = problem_for(data_, count, chain.options);
    Hints hints;
    for (const Chain* other : neighbours_of(chain)) {
      if (const Entry* entry = count > 1 ? other->at(count) : nullptr)
        hints.guesses.push_back(converted(entry->model, problem.start, data_.is_table()));
    }
    const bool follows = hints.guesses.size() > 1;
    if (const Entry* before = follows ? nullptr : chain.at(count - 1)) hints.lead = &before->model;
    chain.entries.push_back(fitted(problem, chain.options, follows ? Effort::follow : Effort::quick, hints));
  }

  // The criterion of a collapsed fit is spurious, so it is judged by the sound ones before it: once those have clearly
  // passed their best, it cannot win.
  void dismiss_late_collapses(Chain& chain) const {
    bool past_best = false;
    for (Entry& entry : chain.entries) {
      if (entry.standing.collapsed > 0) {
        entry.settled = entry.settled || past_best;
      } else {
        past_best = entry.standing.score < chain.best_score(entry.count()) - kClearlyPast * margin_;
      }
    }
  }

  // The criteria are for many rows in every component, and let a few stray rows have one of their own. So a count
  // that the library chose is kept only if such components repay their parameters twice over by BIC.
  void drop_unsupported(Chain& chain) const {
    double best = kInf;
    for (size_t i = 0; i < chain.entries.size() && chooses_counts_; ++i) {
      const MixtureFit& fit = chain.entries[i].fit;
      double small = 0;
      for (size_t k = 0; k < chain.entries[i].count(); ++k) {
        const bool is_mass = std::ranges::count(fit.point_masses, k, &PointMass::component) > 0;
        small += !is_mass && fit.model.weights()[k] * fit.n_samples < kRowsToDetermine ? 1 : 0;
      }
      const double each = i > 0 ? real(fit.n_parameters - chain.entries[i - 1].fit.n_parameters) : 0;
      chain.entries[i].is_dropped = small > 0 && best - fit.bic < small * each * std::log(fit.n_samples);
      if (!chain.entries[i].is_dropped && fit.n_spurious() == 0) best = std::min(best, fit.bic);
    }
  }

  // Over its last few counts, and fast enough to catch the best of all.
  bool still_falls(const Chain& chain) const {
    const size_t last = chain.entries.back().count();
    if (last <= kLookBack) return false;
    const double fall = chain.best_score() - chain.best_score(last - kLookBack);
    const auto is_out_of_reach = [&](const Chain& other) {
      return other.best_score() > chain.best_score() + kCatchUp * fall;
    };
    return fall > kClearFall && std::ranges::none_of(chains_, is_out_of_reach);
  }

  const Dataset& data_;
  Criterion criterion_;
  bool chooses_counts_;
  double margin_;
  bool is_small_;
  double cycles_;
  std::vector<Chain> chains_;
};

}  // namespace

Selection select_mixture(const DataArgument& x, const Candidates& candidates, const FitOptions& options) {
  MemorySource source(Observations(x, options.sample_weight, options.labels));
  return select_on_source(source, candidates, options);
}

Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options) {
  const ThreadScope threads(options.threads);
  std::vector<FitOptions> variants = variants_of(source, candidates, options);
  const Dataset data(source, source.is_table(), options.columns, options.weight_type);
  const std::vector<size_t> counts = counts_of(data, candidates, options);
  if (!candidates.n_components.empty()) data.check_count(counts.back());
  data.weights().require_certain("the criteria depend");

  Selector selector(data, std::move(variants), candidates);
  selector.screen(counts);
  selector.share();
  do {
    while (selector.extend() || selector.leap()) {
    }
    selector.settle();
  } while (selector.extend());
  return std::move(selector).result();
}

}  // namespace bellmix
