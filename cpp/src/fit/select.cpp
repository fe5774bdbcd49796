#include "bellmix/select.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "families/registry.hpp"
#include "fit/entry_points.hpp"
#include "fit/options.hpp"
#include "fit/solve.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

struct Entry {
  Problem problem;
  Model model;
  MixtureFit fit;
  bool settled;  // a longer search is not needed
};

Entry fitted(Problem problem, Effort effort, const Model* lead) {
  Solution solution = solve(problem, effort, lead);
  MixtureFit fit = report(problem, solution);
  const bool settled = effort == Effort::full || problem.start().components() == 1 || problem.options().n_init;
  return {std::move(problem), std::move(solution.model), std::move(fit), settled};
}

// Lower is better.
std::pair<bool, double> rank(const MixtureFit& fit, Criterion criterion) {
  return {!fit.collapsed.empty(),
          criterion == Criterion::bic ? fit.bic : (criterion == Criterion::aic ? fit.aic : fit.icl)};
}

// Whether the family, or the von Mises law of the angles beside it, has a parameter of this name.
bool can_hold(const std::string& family, const Source& source, const FitOptions& options, const std::string& name) {
  const FamilyEntry& entry = family_named(family);
  const bool has_angles = entry.support == Support::line && !options.angles.empty();
  if (has_angles && can_hold("von_mises", source, options, name)) return true;
  const bool multivariate = has_angles ? source.columns() > options.angles.size() + 1 : source.is_table();
  const Group group{family, {0}, {{}}, multivariate && entry.support != Support::circle};
  return entry.make(group, 1)->parameter_index(name).has_value();
}

// Leaves out of a family's options those that it does not take, if another of the families does.
void drop_foreign_options(FitOptions& options, const Source& source, const std::vector<std::string>& families) {
  const auto only_others = [&](const auto& takes) {
    return !takes(options.family) && std::ranges::any_of(families, takes);
  };
  const auto is_linear = [](const std::string& family) { return family_named(family).support == Support::line; };
  if (only_others([](const std::string& family) { return family == "t"; })) {
    options.df.reset();
    options.tied_df = false;
  }
  if (only_others(is_linear)) {
    options.covariance_type = CovarianceType::full;
    options.reg_covar.reset();
  }
  if (only_others([](const std::string& family) { return family_named(family).support == Support::circle; }))
    options.circle = {.low = options.angles.empty() ? std::nullopt : options.circle.low};
  if (only_others([](const std::string& family) { return family_named(family).support <= Support::circle; })) {
    options.angles.clear();
    options.circle = {};
    options.background = false;
  }
  std::erase_if(options.fixed, [&](const Held& held) {
    return only_others([&](const std::string& family) { return can_hold(family, source, options, held.name); });
  });
}

std::vector<FitOptions> variants_of(const Source& source, const Candidates& candidates, const FitOptions& options) {
  const auto families = candidates.families.empty() ? std::vector{options.family} : candidates.families;
  const auto forms =
      candidates.covariance_types.empty() ? std::vector{options.covariance_type} : candidates.covariance_types;
  std::vector<FitOptions> variants;
  for (const std::string& family : families) {
    for (const CovarianceType form : forms) {
      FitOptions variant = options;
      variant.family = family;
      variant.covariance_type = form;
      drop_foreign_options(variant, source, families);
      const bool repeats = !variants.empty() && variants.back().family == family &&
                           variants.back().covariance_type == variant.covariance_type;
      if (!repeats) variants.push_back(std::move(variant));
    }
  }
  return variants;
}

// Each count starts from the one before, so the likelihood rises along the way.
std::vector<Entry> fit_rising_counts(const Dataset& data, const std::vector<size_t>& counts,
                                     const FitOptions& options) {
  std::vector<Entry> entries;
  entries.reserve(counts.size());
  for (const size_t count : counts) {
    const bool has_lead = !entries.empty() && entries.back().problem.components() + 1 == count;
    entries.push_back(fitted({data, count, options}, Effort::quick, has_lead ? &entries.back().model : nullptr));
  }
  return entries;
}

// The criterion of a collapsed fit is spurious, so it is judged by the sound ones before it: once those have clearly
// passed their best, it cannot win.
void dismiss_late_collapses(std::vector<Entry>& chain, Criterion criterion, double margin) {
  double best = kInf;
  bool past_best = false;
  for (Entry& entry : chain) {
    const auto [collapsed, value] = rank(entry.fit, criterion);
    if (collapsed) {
      entry.settled = entry.settled || past_best;
    } else {
      best = std::min(best, value);
      past_best = value > best + 4 * margin;
    }
  }
}

// Gives the full search to every candidate that could still win, and returns the index of the best.
size_t settle(std::vector<std::optional<Entry>>& entries, Criterion criterion, double margin, size_t batch,
              double cycles) {
  const auto rank_of = [&](const std::optional<Entry>& entry) { return rank(entry.value().fit, criterion); };
  for (;;) {
    const auto best = std::ranges::min_element(entries, {}, rank_of);
    std::vector<std::optional<Entry>*> contenders;
    for (std::optional<Entry>& entry : entries) {
      const bool near = rank_of(entry).second <= rank_of(*best).second + margin;
      if (near && !entry.value().settled) contenders.push_back(&entry);
    }
    if (contenders.empty()) return static_cast<size_t>(best - entries.begin());
    // The likeliest go first, since a gain of theirs can spare the rest.
    std::ranges::stable_sort(contenders, {}, [&](const auto* entry) { return rank_of(*entry); });
    contenders.resize(std::min<size_t>(contenders.size(), batch));
    parallel_for(contenders.size(), cycles, [&](size_t i) {
      const Entry quick = std::move(contenders[i]->value());
      contenders[i]->emplace(fitted(quick.problem, Effort::full, &quick.model));
    });
  }
}

}  // namespace

Selection select_mixture(const DataView& x, const Candidates& candidates, const FitOptions& options) {
  MemorySource source({x, options.sample_weight});
  return select_on_source(source, candidates, options);
}

Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options) {
  std::vector<size_t> counts = candidates.n_components;
  std::ranges::sort(counts);
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  if (counts.empty()) fail("n_components must hold at least one count");
  if (options.init) fail("init fixes the number of components, so it cannot be used to select one");
  const std::vector<FitOptions> variants = variants_of(source, candidates, options);
  for (const FitOptions& variant : variants) {
    for (const size_t count : {counts.front(), counts.back()}) check_request(variant, source.columns(), count);
  }
  const Dataset data(source, source.is_table(), options.columns);
  data.check_count(counts.back());

  // Small fits cannot use threads well themselves. Progress is reported on the caller's thread alone.
  const bool is_small = data.usable_rows() * data.width() < 20'000;
  const double cycles = is_small && source.is_local() && !options.progress ? kInf : 0;
  std::vector<std::vector<Entry>> chains(variants.size());
  parallel_for(variants.size(), cycles, [&](size_t i) { chains[i] = fit_rising_counts(data, counts, variants[i]); });
  // A short search rarely falls further short than this.
  const double margin = 8 + 0.01 * data.n_samples();
  std::vector<std::optional<Entry>> entries;
  for (std::vector<Entry>& chain : chains) {
    dismiss_late_collapses(chain, candidates.criterion, margin);
    for (Entry& entry : chain) entries.emplace_back(std::move(entry));
  }
  Selection selection{{}, settle(entries, candidates.criterion, margin, is_small ? 8 : 1, cycles)};
  for (std::optional<Entry>& entry : entries) {
    selection.fits.push_back(std::move(entry.value().fit));
    selection.options.push_back(entry.value().problem.options());
  }
  return selection;
}

}  // namespace bellmix
