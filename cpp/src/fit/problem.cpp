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

Problem::Problem(const Dataset& data, size_t components, FitOptions options)
    : data_(data), options_(std::move(options)), components_(components), start_(components) {
  data.check_count(components);
  add_groups(components);
  if (options_.init) apply_init(*options_.init);
  for (size_t k = 0; options_.df && k < components; ++k) hold(k, {"df", *options_.df});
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
  } else if (family.support == Support::sphere) {
    group.profiles = profile_sphere(data_);
  } else {
    for (const size_t j : group.columns) group.profiles.push_back(profile_line(data_, j));
    const bool full = group.covariance_type == CovarianceType::full || group.covariance_type == CovarianceType::tied;
    if (full && data_.width() > 1) find_collinear_columns(data_, group);
  }
  // One component with light tails cannot collapse, so only rounding limits it.
  for (ColumnProfile& column : group.profiles) {
    if (components > 1 || family.name == "t" || column.constant || column.collinear) continue;
    const double size =
        family.support == Support::line ? std::abs(column.centre) + column.spread : 4 * column.turn.period;
    column.floor = std::min(column.floor, kEpsilon * size);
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

Model Problem::blank(size_t components) const {
  Model model(components);
  for (const Model::Term& term : start_.terms()) {
    if (term.first > 0) continue;
    const Group& group = term.part->group();
    std::unique_ptr<Family> family = family_named(group.family).make(group, components);
    const std::vector<std::string_view> names = family->parameter_names();
    const auto df = static_cast<size_t>(std::ranges::find(names, "df") - names.begin());
    for (size_t k = 0; options_.df && df < names.size() && k < components; ++k) family->hold(k, df);
    model.add(std::move(family), 0);
  }
  return model;
}

Model Problem::extended(const Model& lead) const {
  Model model = start_;
  const size_t known = lead.terms()[0].part->components();
  for (size_t k = 0; k < components_; ++k) model.copy_component(k, lead, k % known);
  if (known < components_) model.log_weights()[known] = -kInf;
  restore_held(model);
  return model;
}

Problem Problem::in_form(CovarianceType form) const {
  FitOptions options = options_;
  options.covariance_type = form;
  return {data_, components_, std::move(options)};
}

Model Problem::adopted(const Problem& other, const Model& model) const {
  Model own = start_;
  const std::vector<Distribution> components = other.components_of(model);
  for (size_t k = 0; k < components_; ++k) assign(own, k, components[k]);
  own.log_weights() = model.joint().log_weights();
  restore_held(own);
  return own;
}

void Problem::restore_held(Model& model) const {
  for (const HeldValue& held : held_) model.terms()[held.term].part->assign(held.component, held.value);
  model.prepare();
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
