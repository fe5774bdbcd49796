#include "fit/groups.hpp"

#include <algorithm>

#include "families/registry.hpp"
#include "fit/collinearity.hpp"
#include "fit/profile.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

// What is said of a column's circle, if it is an angle. The turn of `init` is kept, and the options must agree with it.
std::optional<Circle> circle_of(const FitOptions& options, size_t column) {
  const std::optional<Turn> turn = options.init ? options.init->turn(column) : std::nullopt;
  const auto named = options.angles.find(column);
  Circle circle = options.circle;
  if (named != options.angles.end()) {
    circle = {named->second.period ? named->second.period : circle.period,
              named->second.low ? named->second.low : circle.low};
  }
  const bool said = named != options.angles.end() || family_named(options.family).support == Support::circle;
  if (!turn) return said ? std::optional(circle) : std::nullopt;
  if (const double period = circle.period.value_or(turn->period); period != turn->period) {
    fail("period is ", period, ", but init has ", turn->period);
  }
  if (const double low = circle.low.value_or(turn->low); low != turn->low)
    fail("low is ", low, ", but init has ", turn->low);
  // Radians may be init's default, so they are still checked against the data unless the options confirm them.
  return Circle{turn->period == Turn{}.period ? circle.period : turn->period, turn->low};
}

void refuse_constant_columns(const Dataset& data, const Group& group, std::string_view what) {
  for (size_t j = 0; j < group.columns.size(); ++j) {
    if (group.profiles[j].constant && !group.profiles[j].is_angle) {
      fail(what, " needs a box, but ", data.describe(group.columns[j]), " of X is constant");
    }
  }
}

void profile_columns(const Dataset& data, Group& group) {
  const Support support = family_named(group.family).support;
  if (support == Support::sphere) return void(group.profiles = profile_sphere(data));
  const auto profile = support == Support::binary ? profile_binary : profile_line;
  group.profiles.resize(group.columns.size());
  parallel_for(group.columns.size(), 50 * real(group.columns.size() * data.glance().size()),
               [&](size_t j) { group.profiles[j] = profile(data, group.columns[j]); });
  if (support == Support::line && group.has_correlations()) find_collinear_columns(data, group);
}

// One component with light tails cannot collapse, so only rounding limits it.
void lower_floors(Group& group) {
  if (group.family == "t") return;
  const bool linear = family_named(group.family).support == Support::line;
  for (ColumnProfile& column : group.profiles) {
    if (column.constant || column.collinear) continue;
    column.floor = std::min(column.floor,
                            kEpsilon * (std::abs(column.centre) + (linear ? column.spread : 4 * column.turn.period)));
  }
}

}  // namespace

std::vector<Group> groups_for(const Dataset& data, size_t components, const FitOptions& options) {
  const Support support = family_named(options.family).support;
  std::vector<Group> groups;
  Group rest{.family = options.family,
             .columns = {},
             .covariance_type = options.covariance_type,
             .tied_df = options.tied_df,
             .reg_covar = options.reg_covar.value_or(0)};
  for (size_t j = 0; j < data.width(); ++j) {
    const std::optional<Circle> circle = support <= Support::circle ? circle_of(options, j) : std::nullopt;
    if (circle) {
      groups.push_back(
          {support == Support::circle ? options.family : "von_mises", {j}, {profile_angle(data, j, *circle)}});
    } else {
      rest.columns.push_back(j);
    }
  }
  if (rest.columns.empty() && support == Support::line && options.angles.empty() && !options.fixed_components) {
    fail("init is circular, but family is '", options.family, "'");
  }
  if (!rest.columns.empty()) {
    rest.multivariate = groups.empty() ? data.is_table() : rest.columns.size() > 1;
    profile_columns(data, rest);
    if (support == Support::box && options.fixed.empty()) refuse_constant_columns(data, rest, "a Uniform");
    groups.insert(groups.begin(), std::move(rest));
  }
  if (components == 1 && !options.background) std::ranges::for_each(groups, lower_floors);
  return groups;
}

Group background_for(const Dataset& data, const std::vector<Group>& groups) {
  Group all{"uniform", first_indices(data.width()), std::vector<ColumnProfile>(data.width()), data.is_table()};
  for (const Group& group : groups) {
    for (size_t j = 0; j < group.columns.size(); ++j) all.profiles[group.columns[j]] = group.profiles[j];
  }
  refuse_constant_columns(data, all, "background");
  return all;
}

}  // namespace bellmix
