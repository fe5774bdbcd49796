#include "bellmix/select.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "bellmix/runtime.hpp"
#include "fit/entry_points.hpp"
#include "fit/options.hpp"
#include "fit/report.hpp"
#include "fit/translate.hpp"
#include "search/policy.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

struct Entry {
  const FitOptions* options;
  Problem problem;
  Model model;
  MixtureFit fit;
  bool settled;  // a longer search is not needed
};

Entry fitted(Problem problem, const FitOptions& options, Effort effort, const Model* lead) {
  Solution solution = solve(problem, options, effort, lead);
  MixtureFit fit = report(problem.data, options, solution);
  const bool settled = effort == Effort::full || problem.start.components() == 1 || options.n_init ||
                       fit.stop_reason == StopReason::callback;
  return {&options, std::move(problem), std::move(solution.model), std::move(fit), settled};
}

// All collapsed fits rank alike, since a larger count has more components to lose.
Standing standing_of(const MixtureFit& fit, Criterion criterion) {
  return {std::min<size_t>(fit.n_spurious(), 1),
          -std::array{fit.bic, fit.aic, fit.icl}.at(static_cast<size_t>(criterion))};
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
      drop_foreign_options(variant, families, source.columns(), source.is_table());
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
    entries.push_back(
        fitted(problem_for(data, count, options), options, Effort::quick, has_lead ? &entries.back().model : nullptr));
  }
  return entries;
}

// The criterion of a collapsed fit is spurious, so it is judged by the sound ones before it: once those have clearly
// passed their best, it cannot win.
void dismiss_late_collapses(std::vector<Entry>& chain, Criterion criterion, double margin) {
  double best = -kInf;
  bool past_best = false;
  for (Entry& entry : chain) {
    const auto [collapsed, score] = standing_of(entry.fit, criterion);
    if (collapsed > 0) {
      entry.settled = entry.settled || past_best;
    } else {
      best = std::max(best, score);
      past_best = score < best - kClearlyPast * margin;
    }
  }
}

// Gives the full search to every candidate that could still win, and returns their ranking.
std::vector<size_t> settle(std::vector<std::optional<Entry>>& entries, Criterion criterion, double margin, size_t batch,
                           double cycles) {
  for (std::vector<Standing> standings(entries.size());;) {
    for (size_t i = 0; i < entries.size(); ++i) standings[i] = standing_of(entries[i].value().fit, criterion);
    const std::vector<size_t> order = ranking(standings);
    // The likeliest go first, since a gain of theirs can spare the rest.
    std::vector<size_t> contenders;
    for (const size_t i : order) {
      const bool near = standings[i].score >= standings[order[0]].score - margin;
      if (near && !entries[i].value().settled && contenders.size() < batch) contenders.push_back(i);
    }
    if (contenders.empty()) return order;
    parallel_for(contenders.size(), cycles, [&](size_t i) {
      const Entry quick = std::move(entries[contenders[i]].value());
      entries[contenders[i]].emplace(fitted(quick.problem, *quick.options, Effort::full, &quick.model));
    });
  }
}

}  // namespace

Selection select_mixture(const DataArgument& x, const Candidates& candidates, const FitOptions& options) {
  MemorySource source(Observations(x, options.sample_weight));
  return select_on_source(source, candidates, options);
}

Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options) {
  const ThreadScope threads(options.threads);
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
  const Dataset data(source, source.is_table(), options.columns, options.weight_type);
  data.check_count(counts.back());
  data.weights().require_certain("the criteria depend");

  // Progress is reported on the caller's thread alone.
  const bool is_small = data.usable_rows() * data.width() < kSmallCells;
  const double cycles = is_small && source.rows() != nullptr && !options.progress ? kInf : 0;
  std::vector<std::vector<Entry>> chains(variants.size());
  parallel_for(variants.size(), cycles, [&](size_t i) { chains[i] = fit_rising_counts(data, counts, variants[i]); });
  const double margin = kMargin + kMarginPerRow * data.n_samples();
  std::vector<std::optional<Entry>> entries;
  for (std::vector<Entry>& chain : chains) {
    dismiss_late_collapses(chain, candidates.criterion, margin);
    for (Entry& entry : chain) entries.emplace_back(std::move(entry));
  }
  Selection selection;
  selection.ranking = settle(entries, candidates.criterion, margin, is_small ? kSmallBatch : 1, cycles);
  selection.best = selection.ranking[0];
  for (std::optional<Entry>& entry : entries) {
    selection.fits.push_back(std::move(entry.value().fit));
    selection.options.push_back(*entry.value().options);
  }
  return selection;
}

}  // namespace bellmix
