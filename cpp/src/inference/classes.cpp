#include "bellmix/classes.hpp"

#include <algorithm>
#include <cmath>
#include <compare>

#include "bellmix/runtime.hpp"
#include "data/groups.hpp"
#include "families/registry.hpp"
#include "fit/stand_ins.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

struct Class {
  std::optional<MixtureFit> fit;
  double weight = 0;
  std::vector<double> variances;  // of each column, which are 0 where it is constant
};

void describe(const GroupRows& rows, Class& own) {
  const DataView& x = rows.x();
  const Observations all(x, rows.options().sample_weight);
  for (size_t i = 0; i < x.rows(); ++i) own.weight += all.weight(i);
  for (size_t j = 0; j < x.columns(); ++j) {
    double total = 0;
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < x.rows(); ++i) {
      if (std::isnan(x(i, j)) || all.weight(i) == 0) continue;
      const double offset = x(i, j) - mean;
      mean += offset * (all.weight(i) / (total += all.weight(i)));
      squares += all.weight(i) * offset * (x(i, j) - mean);
    }
    own.variances.push_back(squares / total);
  }
}

// Whole weights are copies, and on few rows a selection turns on how those are held. So equal rows are merged into
// counts, in an order of their own.
void merge_copies(const DataView& x, const FitOptions& options, std::vector<size_t>& rows,
                  std::vector<double>& weights) {
  const auto is_whole = [&](size_t i) { return weights[i] >= 0 && weights[i] == std::floor(weights[i]); };
  if (options.weight_type == WeightType::survey || !std::ranges::all_of(rows, is_whole)) return;
  const auto before = [&](size_t a, size_t b) {
    size_t j = 0;
    while (j + 1 < x.columns() && std::is_eq(std::weak_order(x(a, j), x(b, j)))) ++j;
    return std::is_lt(std::weak_order(x(a, j), x(b, j)));
  };
  std::erase_if(rows, [&](size_t i) { return weights[i] == 0; });
  std::ranges::sort(rows, before);
  std::vector<size_t> distinct;
  for (const size_t i : rows) {
    if (distinct.empty() || before(distinct.back(), i)) {
      distinct.push_back(i);
    } else {
      weights[distinct.back()] += weights[i];
    }
  }
  rows = std::move(distinct);
}

Class fit_class(const GroupRows& rows, Candidates candidates) {
  const size_t most = std::max<size_t>(rows.x().rows(), 1);
  for (size_t& count : candidates.n_components) count = std::min(count, most);
  Selection selection = select_mixture(rows.x(), candidates, rows.options());
  Class own{std::move(selection.fits[selection.best]), 0, {}};
  describe(rows, own);
  return own;
}

Distribution widened(const Class& own, const std::vector<double>& pooled) {
  const MixtureFit& fit = own.fit.value();
  if (!family_named(fit.family).has_forms) return fit.model;
  std::vector<Distribution> components = fit.model.components();
  const auto widen = [&](size_t k, size_t j, double share) {
    if (!(pooled[j] > 0) || fit.model.turn(j)) return;
    components[k] = with_column(components[k], j, std::sqrt(pooled[j] / (share * fit.n_samples + 1)));
  };
  for (const PointMass& mass : fit.point_masses)
    widen(mass.component, mass.column, fit.model.weights()[mass.component]);
  for (const size_t j : fit.redundant_columns) {
    for (size_t k = 0; k < components.size() && own.variances[j] == 0; ++k) widen(k, j, 1);
  }
  return Mixture(components, fit.model.weights());
}

}  // namespace

ClassesFit fit_classes(const DataArgument& x, const DataArgument& classes, const Candidates& candidates,
                       const FitOptions& options) {
  const ThreadScope threads(options.threads);
  if (options.labels || options.background) fail("fit_classes takes neither labels nor a background");
  if (x.columns() == 0) fail("X has no columns");
  const Observations given(x, options.sample_weight);
  std::vector<double> weights(x.rows());
  for (size_t i = 0; i < x.rows(); ++i) weights[i] = given.weight(i);
  std::vector<std::vector<size_t>> members = rows_by_group(classes, x.rows(), "classes");
  std::vector<Class> all(members.size());
  for (size_t c = 0; c < all.size(); ++c) {
    try {
      merge_copies(x, options, members[c], weights);
      FitOptions own = options;
      if (!own.sample_weight) own.weight_type = WeightType::counts;
      const bool is_weighted = std::ranges::any_of(members[c], [&](size_t i) { return weights[i] != 1; });
      own.sample_weight = is_weighted ? std::optional<DataView>(weights) : std::nullopt;
      all[c] = fit_class(GroupRows(x, members[c], own), candidates);
    } catch (const std::invalid_argument& error) {
      fail("in class number ", c, ": ", error.what());
    }
  }
  double total = 0;
  for (const Class& own : all) total += own.weight;
  std::vector<double> pooled(x.columns(), 0.0);
  std::vector<double> shares;
  for (const Class& own : all) {
    shares.push_back(own.weight / total);
    for (size_t j = 0; j < pooled.size(); ++j) pooled[j] += shares.back() * own.variances[j];
  }
  std::vector<Distribution> laws;
  std::vector<MixtureFit> fits;
  for (Class& own : all) {
    laws.push_back(widened(own, pooled));
    fits.push_back(std::move(own.fit.value()));
  }
  return {Mixture(Mixture(laws, shares).with_columns(options.columns)), std::move(fits)};
}

}  // namespace bellmix
