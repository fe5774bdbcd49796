#include "data/groups.hpp"

#include "bellmix/errors.hpp"
#include "bellmix/groups.hpp"
#include "bellmix/runtime.hpp"
#include "fit/options.hpp"
#include "support/parallel.hpp"

namespace bellmix {

std::vector<GroupFit> fit_mixtures(const DataArgument& x, const DataArgument& groups, size_t n_components,
                                   const FitOptions& options) {
  const ThreadScope threads(options.threads);
  check_request(options, x.columns(), n_components);
  [[maybe_unused]] const Observations checked(x, options.sample_weight, options.labels);
  const std::vector<std::vector<size_t>> members = rows_by_group(groups, x.rows(), "groups");
  FitOptions each = options;
  each.threads.reset();
  each.progress = nullptr;
  std::vector<GroupFit> fits(members.size());
  parallel_for(members.size(), kInf, [&](size_t g) {
    const GroupRows rows(x, members[g], each);
    try {
      fits[g].fit = fit_mixture(rows.x(), n_components, rows.options());
    } catch (const std::invalid_argument& error) {
      fits[g].error = error.what();
    } catch (const NumericalError& error) {
      fits[g].error = error.what();
    }
  });
  return fits;
}

}  // namespace bellmix
