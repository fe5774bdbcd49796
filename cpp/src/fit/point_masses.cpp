#include "fit/point_masses.hpp"

#include <algorithm>
#include <cmath>

#include "contracts/scoring.hpp"
#include "data/ties.hpp"
#include "data/turns.hpp"
#include "search/policy.hpp"

namespace bellmix {
namespace {

using namespace policy::finish;  // NOLINT(google-build-using-namespace)

// Calls visit(component, column, profile, deviation) for each column that varies, in each component with some rows.
template <class Visit>
void for_each_spread(const Model& model, const Statistics& statistics, const Visit& visit) {
  for (size_t g = 0; g < model.specification().groups.size(); ++g) {
    const Family& family = *model.terms()[g].part;
    for (size_t k = 0; k < family.components(); ++k) {
      if (statistics.totals()[k] < kLeastMassRows || family.holds_scale(k)) continue;
      const std::vector<double> deviations = family.deviations(model.raw_sums(statistics, g), k);
      for (size_t j = 0; j < deviations.size(); ++j) {
        const ColumnProfile& column = family.group().profiles[j];
        if (!column.constant) visit(k, family.group().columns[j], column, deviations[j]);
      }
    }
  }
}

// Rare ties escape a sample, so the location stands in.
double location_of(const Model& model, size_t k, size_t column) {
  for (const Model::Term& term : model.terms()) {
    const Columns& columns = term.part->group().columns;
    const auto place = std::ranges::find(columns, column);
    if (place == columns.end()) continue;
    const Parameters parameters = term.part->parameters(k);
    const auto is_location = [&](const Parameter& own) {
      return term.part->kind().role_of(own.name) == Role::location;
    };
    return std::ranges::find_if(parameters, is_location)->values[static_cast<size_t>(place - columns.begin())];
  }
  return kNaN;
}

// Its locations are the means of the statistics.
Model stepped(Model model, Statistics statistics) {
  std::vector<double> next(model.coordinate_count());
  model.evaluate(statistics);
  model.maximise(statistics, Step::plain, next.data());
  model.write(next.data());
  return model;
}

}  // namespace

CommonestValue commonest_value(const Sample& sample, const Model& model, size_t k, size_t column) {
  const size_t components = model.components();
  const ColumnProfile& profile = model.specification().profile(column);
  const auto apart = [&](double a, double b) {
    return profile.is_angle ? std::remainder(a - b, profile.turn.period) : a - b;
  };
  std::vector<double> shares(kBlockRows * components);
  std::vector<Tally> rows;
  std::vector<Tally> losses;
  for (size_t first = 0; first < sample.size(); first += kBlockRows) {
    const size_t count = std::min(kBlockRows, sample.size() - first);
    score_rows(model.joint(), sample.unweighted().slice(first, count), {.responsibilities = shares.data()});
    for (size_t i = 0; i < count; ++i) {
      double value = sample.column(column)[first + i];
      if (profile.is_angle) value = wrapped(value, profile.turn);
      const double weight = shares[i * components + k] * sample.weights()[first + i];
      if (std::isnan(value) || !(weight > 1e-9)) continue;
      rows.push_back({value, weight});
      losses.push_back({value, -weight * std::log(std::max(1 - shares[i * components + k], kEpsilon))});
    }
  }
  if (rows.empty()) return {};
  std::ranges::sort(rows, {}, &Tally::value);
  rows = merged(rows, 0);
  const Tally commonest = std::ranges::max(rows, {}, &Tally::rows);
  CommonestValue found{commonest.value};
  double squares = 0;
  for (const Tally& other : rows) {
    if (other.value != commonest.value) found.other_rows += other.rows;
    squares += other.rows * square(apart(other.value, commonest.value) / profile.spread);
  }
  for (const Tally& loss : losses) {
    if (loss.value != commonest.value) found.other_loss += loss.rows / std::max(found.other_rows, kEmptyTotal);
  }
  found.share = commonest.rows / (commonest.rows + found.other_rows);
  found.other_spread = profile.spread * std::sqrt(squares / std::max(found.other_rows, kEmptyTotal));
  return found;
}

std::vector<PointMass> masses_to_pin(const Dataset& data, const Model& scored, const Statistics& statistics) {
  std::vector<PointMass> masses;
  std::optional<Sample> sample;
  for_each_spread(scored, statistics, [&](size_t k, size_t j, const ColumnProfile& column, double deviation) {
    const Ties& ties = column.ties;
    if (ties.grid > 0 && !ties.has_masses) return;
    if (deviation <= column.floor) return masses.push_back({k, j, location_of(stepped(scored, statistics), k, j)});
    if (!ties.has_masses || deviation > kMassWithin * ties.blur) return;
    if (!sample) sample.emplace(data.sample(kRowsExamined, 0));
    const CommonestValue found = commonest_value(*sample, scored, k, j);
    // Its other rows are neighbours that the blur took in, and not a tail of its own.
    const double reach = found.other_loss < kMostLossOfNeighbour ? kNeighboursWithin : kMassWithin;
    const bool is_bare = found.other_spread < reach * ties.blur && (found.other_rows >= 0.5 || deviation < ties.blur);
    if (found.share > 0.5 && (is_bare || deviation < kBareShare * ties.blur)) masses.push_back({k, j, found.value});
  });
  // A linked matrix can shrink only as a whole, and only if its volume is its own.
  const Group& first = *scored.specification().groups[0];
  const std::vector<PointMass> linked = first.is_linked() ? masses : std::vector<PointMass>();
  std::erase_if(masses, [&](const PointMass& mass) {
    const auto is_flat = [&](size_t j) {
      const auto is_there = [&](const PointMass& own) { return own.component == mass.component && own.column == j; };
      return scored.specification().profile(j).constant || std::ranges::any_of(linked, is_there);
    };
    return first.is_linked() && std::ranges::binary_search(first.columns, mass.column) &&
           (first.form->has_equal_volumes() || !std::ranges::all_of(first.columns, is_flat));
  });
  // Some component must be left for the rows that are off the masses.
  const std::vector<PointMass> candidates = masses;
  std::erase_if(masses, [&](const PointMass& mass) {
    const auto count = static_cast<size_t>(std::ranges::count(candidates, mass.column, &PointMass::column));
    return count == scored.components() && count < scored.specification().profile(mass.column).ties.levels;
  });
  return masses;
}

std::vector<PointMass> point_masses_of(const Dataset& data, const Model& model, const Statistics& statistics) {
  std::vector<PointMass> masses;
  for_each_spread(model, statistics, [&](size_t k, size_t j, const ColumnProfile& column, double deviation) {
    const bool in_one_cell = column.ties.has_masses && deviation < column.ties.least_deviation;
    const bool is_floored = column.ties.grid > 0 && model.specification().objective() == Objective::finish;
    if (!in_one_cell && (is_floored || deviation > 2 * column.floor)) return;
    const CommonestValue found = commonest_value(data.glance(), model, k, j);
    masses.push_back({k, j, found.share > 0.5 ? found.value : location_of(model, k, j)});
  });
  return masses;
}

}  // namespace bellmix
