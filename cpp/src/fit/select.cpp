#include "bellmix/select.hpp"

#include <algorithm>

#include "bellmix/runtime.hpp"
#include "fit/candidates.hpp"
#include "fit/entry_points.hpp"
#include "fit/rows_to_fit.hpp"
#include "fit/selector.hpp"

namespace bellmix {

Selection select_mixture(const DataArgument& x, const Candidates& candidates, const FitOptions& options) {
  MemorySource source(Observations(x, options.sample_weight, options.labels));
  return select_on_source(source, candidates, options);
}

Selection select_on_source(Source& source, const Candidates& candidates, const FitOptions& options) {
  const ThreadScope threads(options.threads);
  std::vector<FitOptions> variants = variants_of(source, candidates, options);
  const RowsToFit rows(source, options,
                       candidates.n_components.empty() ? 1 : std::ranges::max(candidates.n_components));
  const Dataset& data = rows.data();
  const std::vector<size_t> counts = counts_of(data, candidates, options);
  if (!candidates.n_components.empty()) data.check_count(counts.back());
  data.weights().require_certain("the criteria depend");

  Selector selector(data, std::move(variants), candidates);
  if (selector.race(counts)) return std::move(selector).result();
  selector.screen(counts);
  selector.extend();
  while (selector.settle() && selector.extend()) {
  }
  return std::move(selector).result();
}

}  // namespace bellmix
