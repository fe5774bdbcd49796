#include "fit/translate.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/frozen.hpp"
#include "families/registry.hpp"
#include "fit/conversion.hpp"
#include "fit/holds.hpp"
#include "search/policy.hpp"

namespace bellmix {
namespace {

// What is said of a column's circle, if it is an angle. The turn of `init` is kept, and the options must agree with it.
std::optional<Circle> circle_of(const FitOptions& options, const FamilyDescriptor& family, size_t column) {
  const bool all_are_angles = family.geometry == Geometry::circle;
  if (!all_are_angles && family.angles == nullptr) return std::nullopt;
  const std::optional<Turn> turn = options.init ? options.init->turn(column) : std::nullopt;
  const auto named = options.angles.find(column);
  Circle circle = options.circle;
  if (named != options.angles.end()) {
    circle = {named->second.period ? named->second.period : circle.period,
              named->second.low ? named->second.low : circle.low};
  }
  if (!turn) return named != options.angles.end() || all_are_angles ? std::optional(circle) : std::nullopt;
  if (const double period = circle.period.value_or(turn->period); period != turn->period) {
    fail("period is ", period, ", but init has ", turn->period);
  }
  if (const double low = circle.low.value_or(turn->low); low != turn->low)
    fail("low is ", low, ", but init has ", turn->low);
  // Radians may be init's default, so they are still checked against the data unless the options confirm them.
  return Circle{turn->period == Turn{}.period ? circle.period : turn->period, turn->low};
}

// One component with light tails cannot collapse, so only rounding limits it.
void lower_floors(Group& group) {
  if (group.family->has(Role::tail)) return;
  const bool flat = group.family->geometry == Geometry::flat;
  for (ColumnProfile& column : group.profiles) {
    if (column.constant || column.collinear) continue;
    column.floor =
        std::min(column.floor, kEpsilon * (std::abs(column.centre) + (flat ? column.spread : 4 * column.turn.period)));
  }
}

// One group for each angle, and one for all the rest, which comes first.
std::vector<Group> groups_for(const Dataset& data, const FitOptions& options) {
  Group rest = plain_group(options, {}, data.is_table());
  const FamilyDescriptor& family = *rest.family;
  std::vector<Group> groups;
  for (size_t j = 0; j < data.width(); ++j) {
    if (const std::optional<Circle> circle = circle_of(options, family, j)) {
      groups.push_back({family.angles != nullptr ? family.angles : &family, {j}, {profile_angle(data, j, *circle)}});
    } else {
      rest.columns.push_back(j);
    }
  }
  if (rest.columns.empty() && family.angles != nullptr && options.angles.empty() && !options.fixed_components) {
    fail("init is circular, but family is '", options.family, "'");
  }
  if (rest.columns.empty()) return groups;
  if (!groups.empty()) rest.settings.multivariate = rest.columns.size() > 1;
  if (options.rank >= rest.columns.size())
    fail("rank must be under the number of columns that are not angles, ", rest.columns.size(), ", but is ",
         *options.rank);
  family.profile(data, rest);
  if (family.check != nullptr && options.fixed.empty()) family.check(data, rest, joined("a ", rest.kind().name));
  groups.insert(groups.begin(), std::move(rest));
  return groups;
}

GroupPointer background_over(const Dataset& data, const FamilyDescriptor& family, const std::vector<Group>& groups) {
  Group all{&family, first_indices(data.width()), std::vector<ColumnProfile>(data.width()), nullptr, {data.is_table()}};
  for (const Group& group : groups) {
    for (size_t j = 0; j < group.columns.size(); ++j) all.profiles[group.columns[j]] = group.profiles[j];
  }
  if (family.check != nullptr) family.check(data, all, "background");
  return std::make_shared<const Group>(std::move(all));
}

Group frozen_group(const Mixture& init, size_t components) {
  std::vector<Distribution> given = init.components();
  given.erase(given.begin() + static_cast<std::ptrdiff_t>(components), given.end());
  return {.family = &kFrozen, .columns = {}, .given = Mixture(given, std::vector(components, 1 / real(components)))};
}

// With nothing held.
Specification specify(const Dataset& data, size_t components, const FitOptions& options) {
  std::vector<Group> groups = groups_for(data, options);
  Specification specification{.components = components, .groups = {}, .is_labelled = data.counts().labelled_rows > 0};
  if (options.background) {
    specification.background = background_over(data, *family_named(options.family).background, groups);
  } else if (components == 1) {
    std::ranges::for_each(groups, lower_floors);
  }
  if (options.fixed_components) groups = {frozen_group(options.init.value(), components)};
  for (Group& group : groups) specification.groups.push_back(std::make_shared<const Group>(std::move(group)));
  return specification;
}

void check_init(const Dataset& data, size_t components, const FitOptions& options) {
  const Mixture& init = options.init.value();
  const size_t given = init.weights().size();
  if (given != components) {
    const FamilyDescriptor* background = family_named(options.family).background;
    const bool ends_in_background = background != nullptr && init.components().back().kind() == background->table.name;
    if (!(options.background && given == components + 1 && ends_in_background)) {
      fail("n_components is ", components, ", but init has ", given, " components",
           ends_in_background ? ": for its last one, pass background=True" : "");
    }
  }
  if (init.dimension() != data.width()) fail("X has ", data.width(), " columns, but init has ", init.dimension());
  if (init.is_multivariate() != data.is_table() && !options.fixed_components) {
    fail("the model to start from takes X of shape ", init.is_multivariate() ? "(n, 1), not (n,)" : "(n,), not (n, 1)");
  }
}

}  // namespace

Group plain_group(const FitOptions& options, Columns columns, bool multivariate) {
  const FamilyDescriptor& family = family_named(options.family);
  const FormDescriptor* form = family.has_forms ? &form_of(options.covariance_type) : nullptr;
  return {.family = family_under(&family, form),
          .columns = std::move(columns),
          .form = form,
          .settings = {multivariate, options.tied_df, options.reg_covar.value_or(0),
                       options.df_bounds.value_or(DfBounds{}), Objective::likelihood, options.rank.value_or(0)}};
}

Problem problem_for(const Dataset& data, size_t components, const FitOptions& options) {
  if (options.init) check_init(data, components, options);
  if (!options.fixed_components || data.counts().label_limit > components) data.check_count(components);
  Model start(specify(data, components, options));
  if (options.background) {
    std::ranges::fill(start.log_weights(), options.init ? 0 : -std::log(real(components)));
    start.log_weights().back() = std::log(policy::starts::kBackgroundWeight);
  }
  if (options.init) {
    const std::vector<double>& weights = options.init->weights();
    assign_components(start, options.init->components(), weights);
    for (size_t k = 0; k < weights.size(); ++k) start.log_weights()[k] = std::log(weights[k]);
  }
  start.prepare();
  if (options.df || !options.fixed.empty()) start = start.under(with_holds(start, options, data.width()));
  return {data,
          std::move(start),
          {options.n_init, options.max_iter, options.seed, options.accelerate && !options.reg_covar,
           options.progress ? std::make_shared<Watcher>(options.progress) : nullptr}};
}

}  // namespace bellmix
