#include "fit/solve.hpp"

#include <algorithm>

#include "fit/blur.hpp"
#include "fit/finish.hpp"
#include "fit/point_masses.hpp"
#include "fit/projection.hpp"
#include "search/policy.hpp"
#include "search/single_start.hpp"

namespace bellmix {
namespace {

// With no more distinct rows than components, each is a point mass, and there is nothing to weigh.
bool can_score(const Problem& problem) {
  const std::vector<GroupPointer>& groups = problem.specification().groups;
  if (!std::ranges::all_of(groups, [](const GroupPointer& group) { return group->family->has_prior; })) return false;
  const auto has_more_levels = [&](const GroupPointer& group) {
    return std::ranges::any_of(group->profiles,
                               [&](const ColumnProfile& column) { return column.ties.levels > problem.components(); });
  };
  if (std::ranges::any_of(groups, has_more_levels)) return true;
  const std::vector<double>& firsts = problem.data.glance().distinct_rows();
  return firsts.size() - static_cast<size_t>(std::ranges::count(firsts, 0.0)) > problem.components();
}

class Solver {
 public:
  Solver(const Problem& problem, const FitOptions& options)
      : problem_(problem),
        options_(options),
        is_plain_(options.tol == 0 || !problem.runs.accelerate || options.last_change_from),
        can_score_(can_score(problem)),
        may_shrink_(can_score_ && options.prior == Prior::automatic && !is_plain_) {}

  // One component cannot sit on some of the ties, so the likelihood itself serves, unless there are too few rows.
  // Beside larger counts it has their floor on rounded columns, or it would win by a flag that is nearly constant.
  Solution from_one_component(bool is_compared) const {
    Solution solution = run(options_.init ? problem_.start : single_start(problem_));
    if (is_compared && may_shrink_ && is_rounded() && solution.stop_reason != StopReason::callback)
      solution = run(under(Objective::finish, solution.model));
    const Family& family = *solution.model.terms()[0].part;
    const double rows = problem_.data.evidence();
    const bool is_flat = family.group().has_correlations() && rows <= real(family.group().columns.size());
    const bool is_spike = rows < family.rows_needed() && family.is_spike(0);
    return may_shrink_ && (is_flat || is_spike) ? by_shrinking(problem_.start, solution) : solution;
  }

  Solution from_init() const {
    if (!may_shrink_) return run(problem_.start);
    Solution solution = run(under(Objective::finish, problem_.start));
    return is_determined(solution) ? solution : by_shrinking(problem_.start, solution);
  }

  // With every row labelled, there is nothing to search for.
  Solution by_labels() const {
    Ascent first(under(can_score_ ? Objective::score : Objective::likelihood, problem_.start), problem_.data.source(),
                 false);
    first.step();
    const Model plain = under(Objective::likelihood, first.model());
    if (!may_shrink_) return run(plain);
    const Model scored = climb(scored_problem(), first.model()).model;
    return finish(problem_, options_, scored, statistics_of(scored));
  }

  Model rough() const {
    return (can_score_ ? by_score(Effort::quick, {}) : search_for_start(problem_, Effort::quick, {})).model;
  }

  Solution by_search(Effort effort, const Hints& hints) const {
    if (!can_score_) return run(search_for_start(problem_, effort, hints).model);
    const bool wants_likelihood = options_.prior == Prior::none;
    Optimum best = by_score(wants_likelihood ? std::min(effort, Effort::pilot) : effort, hints);
    const auto plain = [&] { return under(Objective::likelihood, best.model); };
    const auto by_likelihood = [&] { return search_for_start(problem_, effort, {hints.lead, {plain()}}); };
    // Where the score would rather have fewer components, the likelihood places those that were asked for.
    if (!best.is_sound()) return end_from(by_likelihood().model);
    if (may_shrink_ && is_plainly_determined(best.model)) {
      Solution solution = run(under(Objective::finish, best.model));
      if (is_determined(solution) || solution.stop_reason == StopReason::callback) return solution;
    }
    const Statistics statistics = best.statistics ? *best.statistics : statistics_of(best.model);
    // Beside a true point mass the likelihood has no highest value, so the score decides.
    if (wants_likelihood)
      return run(masses_to_pin(problem_.data, best.model, statistics).empty() ? by_likelihood().model : plain());
    if (blur_may_mislead(best.model, statistics)) {
      const Optimum other = by_likelihood();
      const Statistics others = statistics_of(other.model);
      if (other.is_sound() && has_enough_rows(other.model, others) && is_clear_of_ties(other.model, others))
        return end_from(other.model);
    }
    return may_shrink_ ? finish(problem_, options_, std::move(best.model), statistics) : run(plain());
  }

 private:
  Optimum by_score(Effort effort, const Hints& hints) const {
    const Problem scored = scored_problem();
    const bool is_fresh = hints.lead == nullptr && hints.guesses.empty();
    std::optional<ProjectedStart> start = is_fresh ? projected_start(scored, effort) : std::nullopt;
    if (!start) return search_for_start(scored, effort, hints);
    if (start->is_conclusive) {
      if (is_plainly_determined(start->model)) return {std::move(start->model), {}};
      // Crisp clusters are where they will stay.
      Optimum end = look_at(scored, start->model);
      if (end.overlap > policy::verdict::kCrispOverlap) end = climb(scored, std::move(end.model));
      if (end.is_sound()) return end;
    }
    return search_for_start(scored, std::min(effort, Effort::check), {nullptr, {std::move(start->model)}});
  }

  bool is_rounded() const {
    return std::ranges::any_of(problem_.specification().groups, [](const GroupPointer& group) {
      return std::ranges::any_of(group->profiles, [](const ColumnProfile& column) { return column.ties.grid > 0; });
    });
  }

  // Without ties, and with rows to spare in every component, the finish is a plain run of the likelihood.
  bool is_plainly_determined(const Model& model) const {
    const double fewest = std::ranges::min(model.weights()) * problem_.data.evidence();
    return std::ranges::all_of(model.terms(), [&](const Model::Term& term) {
      const auto is_tied = [](const ColumnProfile& column) { return column.ties.blur > 0; };
      return fewest > policy::finish::kGrown * std::max(term.part->rows_needed(), kRowsToDetermine) &&
             std::ranges::none_of(term.part->group().profiles, is_tied);
    });
  }

  static Model under(Objective objective, const Model& model) {
    return model.under(model.specification().with_objective(objective));
  }

  Solution run(Model start) const { return final_run(problem_, options_, std::move(start)); }

  Problem scored_problem() const {
    Problem scored{problem_.data, under(Objective::score, problem_.start), problem_.runs};
    scored.runs.accelerate = true;
    return scored;
  }

  Statistics statistics_of(const Model& model) const {
    Statistics statistics;
    problem_.data.source().statistics(model, {}, statistics);
    return statistics;
  }

  Solution end_from(const Model& plain) const {
    if (!may_shrink_) return run(plain);
    const Model scored = under(Objective::score, plain);
    return finish(problem_, options_, scored, statistics_of(scored));
  }

  Solution by_shrinking(const Model& start, const Solution& unshrunk) const {
    if (unshrunk.stop_reason == StopReason::callback) return unshrunk;
    const Optimum end = climb(scored_problem(), under(Objective::score, start));
    return end.is_sound() ? finish(problem_, options_, end.model, statistics_of(end.model)) : end_from(unshrunk.model);
  }

  const Problem& problem_;
  const FitOptions& options_;
  bool is_plain_;
  bool can_score_;
  bool may_shrink_;
};

}  // namespace

Solution solve(const Problem& problem, const FitOptions& options, Effort effort, const Hints& hints) {
  const Solver solver(problem, options);
  if (problem.start.components() == 1) return solver.from_one_component(hints.is_compared);
  if (options.init) return solver.from_init();
  const Summary::Counts& counts = problem.data.counts();
  const bool is_known = counts.labelled_rows == counts.usable_rows && counts.label_limit == problem.start.components();
  return is_known ? solver.by_labels() : solver.by_search(effort, hints);
}

Model rough_fit(const Problem& problem) {
  const FitOptions options;
  return problem.start.components() == 1 ? problem.start : Solver(problem, options).rough();
}

}  // namespace bellmix
