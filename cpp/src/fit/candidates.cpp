#include "fit/candidates.hpp"

#include <algorithm>

#include "bellmix/limits.hpp"
#include "families/registry.hpp"
#include "fit/options.hpp"
#include "search/policy.hpp"
#include "support/errors.hpp"

namespace bellmix {

using namespace policy::selection;  // NOLINT(google-build-using-namespace)

std::vector<CovarianceType> mclust_forms(size_t columns) {
  using enum CovarianceType;
  if (columns == 1) return {tied, full};
  return {tied_spherical, spherical, tied_diag, VEI, EVI, diag, tied, VEE, EVE, VVE, EEV, VEV, EVV, full};
}

std::vector<CovarianceType> unit_free_forms(size_t columns) {
  std::vector<CovarianceType> forms = mclust_forms(columns);
  std::erase_if(forms, [](CovarianceType type) { return !form_of(type).traits.follows_units; });
  return forms;
}

std::vector<FitOptions> variants_of(const Source& source, const Candidates& candidates, const FitOptions& options) {
  if (options.init) fail("init fixes the number of components, so it cannot be used to select one");
  const auto families = candidates.families.empty() ? std::vector{options.family} : candidates.families;
  const auto forms =
      candidates.covariance_types.empty() ? std::vector{options.covariance_type} : candidates.covariance_types;
  std::vector<std::optional<size_t>> ranks(candidates.ranks.begin(), candidates.ranks.end());
  if (ranks.empty()) ranks = {options.rank};
  const auto is_low_rank = [](CovarianceType form) { return form_of(form).traits.low_rank; };
  const bool takes_ranks = std::ranges::any_of(forms, is_low_rank);
  std::vector<FitOptions> variants;
  for (const std::string& family : families) {
    for (size_t i = 0; i < forms.size() * ranks.size(); ++i) {
      FitOptions variant = options;
      variant.family = family;
      variant.covariance_type = forms[i / ranks.size()];
      variant.rank = takes_ranks && !is_low_rank(variant.covariance_type) ? std::nullopt : ranks[i % ranks.size()];
      drop_foreign_options(variant, families, source.columns(), source.is_table());
      const bool repeats = !variants.empty() && variants.back().family == family &&
                           variants.back().covariance_type == variant.covariance_type &&
                           variants.back().rank == variant.rank;
      if (!repeats) variants.push_back(std::move(variant));
    }
  }
  for (const FitOptions& variant : variants) {
    if (candidates.n_components.empty()) check_request(variant, source.columns(), 1);
    for (const size_t count : candidates.n_components) check_request(variant, source.columns(), count);
  }
  return variants;
}

std::vector<size_t> counts_of(const Dataset& data, const Candidates& candidates, const FitOptions& options) {
  std::vector<size_t> counts = candidates.n_components;
  std::ranges::sort(counts);
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  if (!counts.empty()) return counts;
  size_t least = std::max<size_t>(data.counts().label_limit, 1);
  for (const Held& held : options.fixed) least = std::max(least, held.component + 1);
  for (size_t count = least; count <= std::max(kUsualCounts, least > 1 ? least + kLookBack : 0); ++count)
    counts.push_back(count);
  return counts;
}

size_t most_components(const Dataset& data, const FitOptions& variant) {
  if (!family_named(variant.family).has_mixtures) return 1;
  const double by_rows = data.evidence() / (kRowsPerComponent * real(variant.rank.value_or(0) + 1));
  const size_t by_size = kMaxModelSize / size_of_component(variant, data.width());
  return std::max<size_t>(
      std::min({static_cast<size_t>(std::min(by_rows, real(kMaxSelectedComponents))), data.usable_rows(), by_size}), 1);
}

}  // namespace bellmix
