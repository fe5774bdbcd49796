#include "fit/report.hpp"

#include <algorithm>
#include <array>

#include "bellmix/criteria.hpp"
#include "fit/conversion.hpp"
#include "fit/point_masses.hpp"

namespace bellmix {
namespace {

bool is_ill_conditioned(const Model& model) {
  for (const Model::Term& term : model.terms()) {
    for (size_t k = 0; k < term.part->components(); ++k) {
      if (term.part->symptoms(k, nullptr).ill_conditioned) return true;
    }
  }
  return false;
}

// A nearly singular matrix changes when it is written out, and the likelihood reported is that of what is returned.
double likelihood_as_written(const Dataset& data, const Solution& solution,
                             const std::vector<Distribution>& components) {
  if (!is_ill_conditioned(solution.model)) return solution.statistics.log_likelihood();
  Specification held = solution.model.specification();
  held.holds_all = true;
  if (held.groups[0]->is_linked()) {
    Group freed = *held.groups[0];
    freed.form = freed.form->freed;
    held.groups[0] = std::make_shared<const Group>(std::move(freed));
  }
  Model written(std::move(held));
  written.log_weights() = solution.model.joint().log_weights();
  assign_components(written, components, written.weights());
  written.prepare();
  Statistics statistics;
  data.source().statistics(written, {}, statistics);
  return statistics.log_likelihood();
}

}  // namespace

std::string_view to_string(StopReason reason) {
  constexpr std::array<std::string_view, 4> kNames = {"converged", "max_iter", "stalled", "callback"};
  return kNames.at(static_cast<size_t>(reason));
}

size_t MixtureFit::n_spurious() const {
  return static_cast<size_t>(std::ranges::count_if(collapsed, [&](size_t k) {
    return std::ranges::find(point_masses, k, &PointMass::component) == point_masses.end();
  }));
}

MixtureFit report(const Dataset& data, const FitOptions& options, const Solution& solution) {
  const std::vector<Distribution> components = components_of(solution.model, data.is_table());
  const std::vector<double> weights = weights_of(solution.model);
  std::vector<size_t> order = first_indices(components.size());
  if (!options.init && options.fixed.empty() && !solution.model.specification().is_labelled) {
    std::ranges::stable_sort(std::span(order).first(solution.model.specification().components), std::greater(),
                             [&](size_t k) { return weights[k]; });
  }
  MixtureFit fit{
      .model = Mixture(Mixture(picked(components, order), picked(weights, order)).with_columns(data.names())),
      .family = options.family,
      .covariance_type = options.covariance_type,
      .log_likelihood = likelihood_as_written(data, solution, components) * data.reported_share(),
      .n_parameters = solution.model.free_parameters(),
      .n_samples = data.n_samples(),
      .converged = solution.stop_reason == StopReason::converged,
      .stop_reason = solution.stop_reason,
      .initial_log_likelihood = solution.initial_log_likelihood,
      .history = solution.history,
      .redundant_columns = solution.model.redundant_columns(),
      .rank = options.rank};
  const std::vector<PointMass> masses =
      solution.has_sums ? point_masses_of(data, solution.model, solution.statistics) : std::vector<PointMass>();
  for (size_t place = 0; place < order.size(); ++place) {
    const size_t k = order[place];
    const size_t before = fit.point_masses.size();
    for (const PointMass& mass : masses) {
      if (mass.component == k) fit.point_masses.push_back({place, mass.column, mass.value});
    }
    if (fit.point_masses.size() > before || std::ranges::binary_search(solution.collapsed, k))
      fit.collapsed.push_back(place);
    const auto is_shrunk = [k](const GroupPointer& group) {
      return k < group->shrinkage.size() && !group->shrinkage[k].empty();
    };
    if (std::ranges::any_of(solution.model.specification().groups, is_shrunk)) fit.shrunk.push_back(place);
  }
  fit.bic = bic(fit.log_likelihood, fit.n_parameters, fit.n_samples);
  fit.aic = aic(fit.log_likelihood, fit.n_parameters);
  fit.icl = fit.bic - 2 * solution.statistics.log_certainty() * data.reported_share();
  return fit;
}

}  // namespace bellmix
