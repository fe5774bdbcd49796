#include "fit/problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "fit/profile.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

size_t checked_count(size_t components, const Dataset& data) {
  if (components == 0) fail("n_components must be at least 1");
  if (components > data.usable_rows()) {
    fail("n_components is ", components, ", but X has only ", data.usable_rows(), " usable rows");
  }
  return components;
}

void check_options(const FitOptions& options) {
  if (!(options.tol >= 0 && options.tol < kInf)) fail("tol must be finite and at least 0, but is ", options.tol);
  if (options.n_init == 0) fail("n_init must be at least 1");
  if (options.tol == 0 && !options.max_iter) fail("tol=0 runs exactly max_iter iterations, so it needs max_iter");
  if (const double added = options.reg_covar.value_or(0); !(added >= 0 && added < kInf)) {
    fail("reg_covar must be finite and at least 0, but is ", added);
  }
  if (options.df && options.tied_df) fail("df cannot be both held and tied");
  if (options.family != "t" && (options.df || options.tied_df))
    fail("df is for family 't', not '", options.family, "'");
  if (family_named(options.family).support == Support::line) {
    if (options.circle.period || options.circle.low) {
      fail("period and low are for circular families, not '", options.family, "'");
    }
  } else if (options.covariance_type != CovarianceType::full || options.reg_covar) {
    fail("covariance_type and reg_covar are for families 'gaussian' and 't', not '", options.family, "'");
  }
}

// The turn of `init` is kept, and the options must agree with it.
Circle circle_of(const FitOptions& options) {
  const std::optional<Turn> turn = options.init ? options.init->turn() : std::nullopt;
  if (!turn) return options.circle;
  if (const double period = options.circle.period.value_or(turn->period); period != turn->period) {
    fail("period is ", period, ", but init has ", turn->period);
  }
  if (const double low = options.circle.low.value_or(turn->low); low != turn->low) {
    fail("low is ", low, ", but init has ", turn->low);
  }
  // Radians may be init's default, so they are still checked against the data unless the options confirm them.
  return {turn->period == Turn{}.period ? options.circle.period : turn->period, turn->low};
}

}  // namespace

Problem::Problem(const Dataset& data, size_t components, const FitOptions& options)
    : data_(data), options_(options), start_(checked_count(components, data)) {
  check_options(options);
  add_groups(components);
  if (options.init) apply_init(*options.init);
  for (size_t k = 0; options.df && k < components; ++k) hold(k, {"df", *options.df});
  start_.prepare();
}

void Problem::add_groups(size_t components) {
  const FamilyEntry& family = family_named(options_.family);
  Group group{.family = options_.family,
              .columns = std::vector<size_t>(data_.width()),
              .multivariate = data_.is_table(),
              .covariance_type = options_.covariance_type,
              .tied_df = options_.tied_df,
              .reg_covar = options_.reg_covar.value_or(0)};
  std::iota(group.columns.begin(), group.columns.end(), 0);
  if (family.support == Support::circle) {
    if (data_.is_table()) fail("family '", family.name, "' takes a sequence of angles, but X is a table");
    group.profiles = {profile_angle(data_, 0, circle_of(options_))};
  } else {
    for (const size_t j : group.columns) group.profiles.push_back(profile_line(data_, j));
    const bool full = group.covariance_type == CovarianceType::full || group.covariance_type == CovarianceType::tied;
    if (full && data_.width() > 1) find_collinear_columns(data_, group);
  }
  // One component with light tails cannot collapse, so only rounding limits it.
  for (ColumnProfile& column : group.profiles) {
    if (components > 1 || family.name == "t" || column.constant || column.collinear) continue;
    column.floor = std::min(column.floor, kEpsilon * (std::abs(column.centre) + column.spread));
  }
  start_.add(family.make(group, components), 0);
}

void Problem::apply_init(const Mixture& init) {
  const std::vector<Distribution> components = init.components();
  if (components.size() != start_.components()) {
    fail("n_components is ", start_.components(), ", but init has ", components.size(), " components");
  }
  if (init.dimension() != data_.width()) fail("X has ", data_.width(), " columns, but init has ", init.dimension());
  for (size_t k = 0; k < components.size(); ++k) {
    assign(start_, k, components[k]);
    start_.log_weights()[k] = std::log(init.weights()[k]);
  }
}

void Problem::assign(Model& model, size_t k, const Distribution& component) const {
  Family& family = *model.terms()[0].part;
  if (component.kind() != family.kind()) {
    fail("component ", k, " of init is a ", component.kind(), ", but family '", options_.family, "' fits a ",
         family.kind(), " to X of this shape");
  }
  const Parameters parameters = component.parameters();
  for (const std::string_view name : family.parameter_names()) family.assign(k, parameter_named(parameters, name));
}

void Problem::hold(size_t k, const Parameter& value) {
  Family& family = *start_.terms()[0].part;
  const std::vector<std::string_view> names = family.parameter_names();
  const auto found = std::ranges::find(names, value.name);
  if (found == names.end())
    fail("a ", family.kind(), " has no parameter '", value.name, "' to hold; it has ", quoted_list(names));
  family.assign(k, value);
  family.hold(k, static_cast<size_t>(found - names.begin()));
  held_.push_back({0, k, value});
  family.prepare();
}

std::vector<Distribution> Problem::components_of(const Model& model) const {
  const Family& family = *model.terms()[0].part;
  std::vector<Distribution> components;
  for (size_t k = 0; k < model.components(); ++k) {
    Parameters parameters = family.parameters(k);
    for (const HeldValue& held : held_) {
      if (held.component == k) *std::ranges::find(parameters, held.value.name, &Parameter::name) = held.value;
    }
    components.push_back(Distribution::make(family.kind(), parameters));
  }
  return components;
}

std::vector<size_t> Problem::redundant_columns(const Model& model) const {
  std::vector<size_t> columns;
  for (const Model::Term& term : model.terms()) term.part->add_redundant_columns(columns);
  std::ranges::sort(columns);
  return columns;
}

}  // namespace bellmix
