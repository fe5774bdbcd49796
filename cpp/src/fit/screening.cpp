// The short searches with which a Selector adds candidates.

#include <algorithm>
#include <optional>

#include "families/registry.hpp"
#include "fit/candidates.hpp"
#include "fit/selector.hpp"
#include "fit/translate.hpp"
#include "search/policy.hpp"
#include "support/parallel.hpp"

namespace bellmix {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

// The chains of a linked form's tied and free forms, if both are there.
std::vector<const Selector::Chain*> Selector::neighbours_of(const Chain& chain) const {
  const FormDescriptor& form = form_of(chain.options.covariance_type);
  std::vector<const Chain*> found;
  for (const Chain& other : chains_) {
    const FormDescriptor* own = &form_of(other.options.covariance_type);
    if (chain.can_start_from(other) && (own == form.tied || own == form.freed)) found.push_back(&other);
  }
  if (found.size() < 2 || chain.options.n_init) found.clear();
  return found;
}

// Each count starts from the one before, so the likelihood rises along the way.
void Selector::add(Chain& chain, size_t count) const {
  std::vector<const Entry*> sources;
  for (const Chain* other : neighbours_of(chain)) {
    if (const Entry* entry = count > 1 ? other->at(count) : nullptr) sources.push_back(entry);
  }
  if (sources.size() > 1) return chain.enter(followed(chain, sources));
  const Entry* before = chain.at(count - 1);
  chain.enter(fitted(problem_for(data_, count, chain.options), chain.options, Effort::quick,
                     {before != nullptr ? &before->model : nullptr}));
}

// A linked form starts from the fits of the forms on either side of it, so those go first.
void Selector::add_to_all(const std::vector<size_t>& counts) {
  for (const bool follows : {false, true}) {
    parallel_for(chains_.size(), cycles_, [&](size_t i) {
      Chain& chain = chains_[chains_.size() - 1 - i];
      if (neighbours_of(chain).empty() == follows) return;
      const size_t most = chooses_counts_ ? most_components(data_, chain.options) : SIZE_MAX;
      for (const size_t count : counts) {
        if (count <= most || chain.entries.empty()) add(chain, count);
      }
      dismiss_late_collapses(chain);
    });
  }
}

// The criterion of a collapsed fit is spurious, so it is judged by the sound ones before it: once those have clearly
// passed their best, it cannot win.
void Selector::dismiss_late_collapses(Chain& chain) const {
  bool past_best = false;
  for (Entry& entry : chain.entries) {
    if (entry.standing.collapsed == 0) {
      past_best = entry.standing.score < chain.best_score(entry.count()) - kClearlyPast * margin_;
    } else if (past_best) {
      entry.stage = Stage::settled;
    }
  }
}

// A short search can miss what another form found. So each fit within reach is also run from the best at its count.
void Selector::share() {
  const std::vector<Place> all = ranked();
  std::vector<std::optional<Entry>> rivals(all.size());
  parallel_for(all.size(), cycles_, [&](size_t i) {
    const Place own = all[i];
    if (own.entry->stage == Stage::settled ||
        own.entry->standing.score < all[0].entry->standing.score - kReach * margin_)
      return;
    const auto source = std::ranges::find_if(all, [&](const Place& other) {
      return other.entry->count() == own.entry->count() && own.chain->can_start_from(*other.chain);
    });
    if (source->entry != own.entry) rivals[i] = followed(*own.chain, {source->entry});
  });
  for (size_t i = 0; i < all.size(); ++i) {
    if (rivals[i]) all[i].chain->enter(std::move(*rivals[i]));
  }
}

void Selector::screen(const std::vector<size_t>& counts) {
  add_to_all(counts);
  share();
}

// Over its last few counts, and fast enough to catch the best of all.
bool Selector::still_falls(const Chain& chain) const {
  const size_t last = chain.entries.back().count();
  if (last <= kLookBack) return false;
  const double fall = chain.best_score() - chain.best_score(last - kLookBack);
  const auto is_out_of_reach = [&](const Chain& other) {
    return other.best_score() > chain.best_score() + kCatchUp * fall;
  };
  return fall > kClearFall && std::ranges::none_of(chains_, is_out_of_reach);
}

bool Selector::add_where_falling() {
  std::vector<Chain*> open;
  for (Chain& chain : chains_) drop_unsupported(chain);
  for (Chain& chain : chains_) {
    if (still_falls(chain) && chain.entries.back().count() < most_components(data_, chain.options))
      open.push_back(&chain);
  }
  for (const bool follows : {false, true}) {
    parallel_for(open.size(), cycles_, [&](size_t i) {
      if (neighbours_of(*open[i]).empty() != follows) add(*open[i], open[i]->entries.back().count() + 1);
    });
  }
  return !open.empty();
}

// Among many clusters, the criterion can be level for a long way, as from the rows of a grid to its cells. So the best
// chain also tries twice its count, and goes on to there if that is better.
bool Selector::leap() {
  const Place best = ranked()[0];
  Chain& chain = *best.chain;
  const size_t count = std::min(2 * best.entry->count(), most_components(data_, chain.options));
  if (best.entry->count() + kLookBack <= kUsualCounts || count <= chain.entries.back().count()) return false;
  Entry probe = fitted(problem_for(data_, count, chain.options), chain.options, Effort::quick, {});
  if (!probe.standing.beats(best.entry->standing, kClearFall)) return false;
  while (chain.entries.back().count() < count) add(chain, chain.entries.back().count() + 1);
  chain.enter(std::move(probe));
  return true;
}

bool Selector::extend() {
  bool any = false;
  while (chooses_counts_ && (add_where_falling() || leap())) any = true;
  return any;
}

}  // namespace bellmix
