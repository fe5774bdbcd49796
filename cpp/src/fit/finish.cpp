#include "fit/finish.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/conversion.hpp"
#include "fit/point_masses.hpp"
#include "fit/stand_ins.hpp"
#include "search/policy.hpp"
#include "search/trial.hpp"

namespace bellmix {
namespace {

using namespace policy::finish;  // NOLINT(google-build-using-namespace)

bool has_rows(const Model& model, const Statistics& statistics, size_t group, size_t k) {
  const Family& family = *model.terms()[group].part;
  const double rows = family.group().is_tied() && !family.kind().index_of(Role::tail) ? statistics.total_weight()
                                                                                      : statistics.totals()[k];
  return rows >= family.rows_needed() && statistics.total_weight() >= family.rows_needed_in_all();
}

class Finish {
 public:
  Finish(const Problem& problem, Model scored, Statistics statistics)
      : problem_(problem), scored_(std::move(scored)), statistics_(std::move(statistics)) {
    const size_t groups = scored_.specification().groups.size();
    treatments_.assign(groups, std::vector<Treatment>(problem.components()));
    is_narrow_.assign(groups, std::vector<bool>(problem.components()));
    masses_ = masses_to_pin(problem.data, scored_, statistics_);
    for (size_t g = 0; g < groups; ++g) {
      const Family& family = *scored_.terms()[g].part;
      const double parameters = real(family.free_parameters()) / real(problem.components());
      for (size_t k = 0; k < problem.components(); ++k) {
        for (const PointMass& mass : masses_) {
          if (mass.component == k) treatments_[g][k].masses.push_back(mass.column);
        }
        const bool all_pinned =
            std::ranges::all_of(family.group().columns, [&](size_t j) { return treatments_[g][k].has_mass(j); });
        if (all_pinned || has_rows(scored_, statistics_, g, k)) continue;
        is_narrow_[g][k] = family.gain_of_release(sums(g), k) > kChanceGain + kChanceGainEach * parameters;
        if (!is_narrow_[g][k]) shrink(g, k);
      }
    }
  }

  Model start() const {
    Specification specification = problem_.specification().with_objective(Objective::finish);
    for (size_t g = 0; g < treatments_.size(); ++g) {
      Group group = *specification.groups[g];
      if (std::ranges::any_of(treatments_[g], &Treatment::is_shrunk))
        group.shrinkage = scored_.terms()[g].part->shrinkage(sums(g), treatments_[g]);
      for (size_t k = 0; k < treatments_[g].size(); ++k) {
        if (!treatments_[g][k].masses.empty() || !treatments_[g][k].blurred.empty()) group.kept_tails.push_back(k);
      }
      specification.groups[g] = std::make_shared<const Group>(std::move(group));
    }
    Model model = scored_.under(std::move(specification));
    for (size_t k = 0; k < model.components(); ++k)
      model.log_weights()[k] = std::log(statistics_.totals()[k] / statistics_.total_weight());
    if (!masses_.empty()) pin(model);
    model.restore_held();
    return model;
  }

  double slack() const {
    if (step_cost(scored_, problem_.data.usable_rows()) < policy::budget::kLongPass) return 0;
    const double shrunk = real(std::ranges::count_if(treatments_[0], &Treatment::is_shrunk));
    return kSlackEach * real(scored_.free_parameters()) * shrunk / real(problem_.components());
  }

  // Releases those that the score left nearly empty, and the run filled. False if there are none.
  bool release_grown(const Solution& solution) {
    bool changed = false;
    for (size_t g = 0; g < treatments_.size(); ++g) {
      const Family& family = *scored_.terms()[g].part;
      for (size_t k = 0; k < problem_.components() && !family.group().is_tied(); ++k) {
        if (solution.statistics.totals()[k] > kGrown * family.rows_needed())
          changed = std::exchange(treatments_[g][k].is_shrunk, false) || changed;
      }
    }
    return changed;
  }

  // Shrinks the components that the run showed to need it. False if there are none.
  bool learn_from(const Solution& solution, bool shrink_all) {
    bool changed = false;
    for (size_t g = 0; g < treatments_.size(); ++g) {
      // Where several ran short of rows, the next run would only bring the turn of others.
      const auto failures = std::ranges::count_if(first_indices(problem_.components()),
                                                  [&](size_t k) { return has_failed(solution, g, k); });
      const double safe_rows = failures >= kManyFailures ? kGrown * scored_.terms()[g].part->rows_needed() : 0;
      for (size_t k = 0; k < problem_.components(); ++k) {
        const bool is_at_risk =
            solution.statistics.totals()[k] < safe_rows && !is_narrow_[g][k] && treatments_[g][k].masses.empty();
        const Treatment before = treatments_[g][k];
        if (has_taken_rows(solution, k)) blur_masses(g, k);
        if (shrink_all || is_at_risk || has_failed(solution, g, k)) shrink(g, k);
        blur_ties(solution, g, k);
        changed = changed || !(treatments_[g][k] == before);
      }
    }
    return changed;
  }

 private:
  FamilySums sums(size_t group) const { return scored_.raw_sums(statistics_, group); }

  // A tied matrix is shrunk for all.
  template <class Edit>
  void for_sharers(size_t g, size_t k, const Edit& edit) {
    for (size_t other = 0; other < problem_.components(); ++other) {
      if (other == k || scored_.specification().groups[g]->is_tied()) edit(treatments_[g][other]);
    }
  }

  void shrink(size_t g, size_t k) {
    for_sharers(g, k, [](Treatment& treatment) { treatment.is_shrunk = true; });
  }

  bool has_failed(const Solution& solution, size_t g, size_t k) const {
    const Treatment& treatment = treatments_[g][k];
    const Family& family = *solution.model.terms()[g].part;
    if (treatment.is_shrunk) return false;
    if (!treatment.masses.empty()) return false;
    if (const Symptoms symptoms = family.symptoms(k, nullptr); symptoms.on_step_floor || symptoms.on_ties) return true;
    if (is_narrow_[g][k]) return solution.statistics.totals()[k] < kLeastKept * statistics_.totals()[k];
    return !has_rows(solution.model, solution.statistics, g, k);
  }

  // A mass in some columns alone is so dense that it can take other clusters' rows that share its value.
  bool has_taken_rows(const Solution& solution, size_t k) const {
    const double own = statistics_.totals()[k];
    const auto pinned = static_cast<size_t>(std::ranges::count(masses_, k, &PointMass::component));
    return pinned > 0 && pinned < problem_.data.width() &&
           solution.statistics.totals()[k] - own > 1 + kMostTaken * std::min(own, statistics_.total_weight() - own);
  }

  void blur_masses(size_t g, size_t k) {
    const Columns& columns = scored_.specification().groups[g]->columns;
    for (const size_t column : std::exchange(treatments_[g][k].masses, {})) {
      if (std::ranges::find(columns, column) != columns.end()) blur(g, k, column);
    }
  }

  void blur(size_t g, size_t k, size_t column) {
    for_sharers(g, k, [&](Treatment& treatment) {
      treatment.is_shrunk = true;
      treatment.blurred.push_back(column);
    });
  }

  // Where the likelihood drew a component onto ties that are no point mass of its own, they stay blurred.
  void blur_ties(const Solution& solution, size_t g, size_t k) {
    const Family& family = *solution.model.terms()[g].part;
    const Group& group = family.group();
    if (std::ranges::none_of(group.profiles, [](const ColumnProfile& column) { return column.ties.blur > 0; })) return;
    const std::vector<double> now = family.deviations(solution.model.raw_sums(solution.statistics, g), k);
    const std::vector<double> before = scored_.terms()[g].part->deviations(sums(g), k);
    for (size_t j = 0; j < now.size(); ++j) {
      const Ties& ties = group.profiles[j].ties;
      const size_t column = group.columns[j];
      // A floor under one of several correlated columns makes EM's step inexact, if any rows are off the mass.
      if (solution.stop_reason == StopReason::stalled && now[j] > 2 * group.profiles[j].floor && ties.grid > 0)
        std::erase(treatments_[g][k].masses, column);
      if (treatments_[g][k].has_mass(column) || treatments_[g][k].blurs(column)) continue;
      const bool on_floor = now[j] < ties.least_deviation;
      const bool drawn = now[j] < std::min(ties.blur, kDrawnShare * before[j]) &&
                         commonest_value(problem_.data.glance(), solution.model, k, column).share > kTiedShare;
      if (on_floor || drawn) blur(g, k, column);
    }
  }

  void pin(Model& model) const {
    model.restore_held();
    std::vector<Distribution> components = components_of(model, problem_.data.is_table());
    for (const PointMass& mass : masses_) {
      const auto is_kept = [&](const std::vector<Treatment>& own) { return own[mass.component].has_mass(mass.column); };
      if (!std::ranges::all_of(treatments_, is_kept)) continue;
      const ColumnProfile& column = model.specification().profile(mass.column);
      const double deviation = std::max(column.floor, column.ties.least_deviation);
      components[mass.component] = with_column(components[mass.component], mass.column, deviation, mass.value);
    }
    assign_components(model, components, model.weights());
  }

  const Problem& problem_;
  Model scored_;
  Statistics statistics_;
  std::vector<PointMass> masses_;
  std::vector<std::vector<Treatment>> treatments_;  // by group and component
  std::vector<std::vector<bool>> is_narrow_;        // released though it has few rows
};

}  // namespace

Solution finish(const Problem& problem, const FitOptions& options, Model scored, Statistics statistics) {
  Finish plan(problem, std::move(scored), std::move(statistics));
  for (int attempt = 1;; ++attempt) {
    Solution solution =
        final_run(problem, options, plan.start(), nullptr, options.tol < FitOptions{}.tol ? 0 : plan.slack());
    if (attempt > kAttempts || solution.stop_reason == StopReason::callback) return solution;
    const bool released = attempt == 1 && plan.release_grown(solution);
    if (!plan.learn_from(solution, false) && !released) return solution;
    if (attempt == kAttempts) plan.learn_from(solution, true);
  }
}

bool has_enough_rows(const Model& model, const Statistics& statistics) {
  for (size_t g = 0; g < model.specification().groups.size(); ++g) {
    for (size_t k = 0; k < model.specification().components; ++k) {
      if (!has_rows(model, statistics, g, k)) return false;
    }
  }
  return true;
}

bool is_determined(const Solution& solution) {
  for (const Model::Term& term : solution.model.terms()) {
    for (size_t k = 0; k < term.part->components(); ++k) {
      if (term.part->symptoms(k, nullptr).on_step_floor) return false;
    }
  }
  return has_enough_rows(solution.model, solution.statistics) && solution.collapsed.empty();
}

}  // namespace bellmix
