#include "fit/projection.hpp"

#include <algorithm>

#include "contracts/scoring.hpp"
#include "fit/translate.hpp"
#include "search/principal.hpp"

namespace bellmix {
namespace {

using namespace policy::projection;  // NOLINT(google-build-using-namespace)

bool is_worthwhile(const Problem& problem, size_t directions) {
  const Specification& specification = problem.specification();
  const Group& group = *specification.groups[0];
  if (specification.groups.size() > 1 || group.form == nullptr || specification.background ||
      specification.singles_out_components() || problem.runs.n_init)
    return false;
  const size_t least = group.has_correlations() ? 2 * directions : std::max(2 * directions, triangle(directions));
  const size_t rows = problem.data.usable_rows();
  return group.columns.size() >= least && rows > 2 * directions && step_cost(problem.start, rows) > kLeastStep;
}

// Counts, flags and pixels that are mostly one value have a tiny spread, which would let their rare values set the
// axes.
Metric metric_for(const Problem& problem) {
  const std::vector<ColumnProfile>& columns = problem.specification().groups[0]->profiles;
  const auto tied = std::ranges::count_if(columns, [](const ColumnProfile& column) { return column.ties.blur > 0; });
  return 2 * static_cast<size_t>(tied) > columns.size() ? Metric::range : Metric::spread;
}

// A projection turns any other form into a full one.
FitOptions options_in_projection(const Problem& problem) {
  const Group& group = *problem.specification().groups[0];
  FitOptions options{.family = std::string(group.family->name),
                     .covariance_type = group.is_tied() ? CovarianceType::tied : CovarianceType::full,
                     .tied_df = group.settings.tied_df,
                     .df_bounds = group.settings.df_bounds};
  for (const HeldParameter& held : problem.specification().held) {
    if (group.kind().role_of(held.value.name) == Role::tail) options.df = held.value.values[0];
  }
  return options;
}

}  // namespace

std::optional<ProjectedStart> projected_start(const Problem& problem, Effort effort) {
  const size_t directions = problem.components() + kSpareDirections;
  if (!is_worthwhile(problem, directions)) return std::nullopt;
  Stream stream = Stream(problem.runs.seed).branch(1);
  const size_t size = std::max(first_sample_size(problem), policy::samples::kMostCells / problem.data.width());
  const Arena arena(problem.data.sample(std::min(size, problem.data.usable_rows()), stream.next()));
  const size_t rows = arena.sample.size();
  const std::vector<double> cells = principal_coordinates(
      Embedding(arena.sample, problem.specification(), metric_for(problem)), directions, stream.branch(0));

  const Observations projected = Observations(cells.data(), rows, {{directions}})
                                     .with(Channel::weights, (*arena.weighted.rows())[Channel::weights]);
  MemorySource source(projected);
  const Dataset data(source, true, {}, WeightType::counts);
  if (data.usable_rows() < problem.components()) return std::nullopt;
  const Model plain = problem_for(data, problem.components(), options_in_projection(problem)).start;
  RunOptions runs = problem.runs;
  runs.watcher = nullptr;  // these likelihoods are of other rows
  const Optimum found =
      search_for_start({data, plain.under(plain.specification().with_objective(Objective::score)), runs}, effort, {});

  std::vector<std::int64_t> likeliest(rows);
  score_rows(found.model.joint(), projected, {.labels = likeliest.data()});
  return ProjectedStart{
      impose_partition(problem.start, arena, {likeliest.begin(), likeliest.end()}, problem.components()),
      found.verdict >= Verdict::likely};
}

}  // namespace bellmix
