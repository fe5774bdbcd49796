#include "fit/holds.hpp"

#include <algorithm>
#include <cmath>

#include "fit/conversion.hpp"
#include "support/arguments.hpp"

namespace bellmix {
namespace {

// A vector may come as one row or one column. A matrix comes whole, as its diagonal, or as one number.
void check_shape(const Held& held, bool is_matrix, size_t side) {
  const bool is_vector = std::ranges::count_if(held.shape, [](size_t extent) { return extent != 1; }) <= 1;
  const bool is_diagonal = is_vector && (held.values.size() == side || held.values.size() == 1);
  if (held.shape.empty() || (is_matrix ? is_diagonal || held.shape == std::vector{side, side} : is_vector)) return;
  std::string extents;
  for (const size_t extent : held.shape) extents += (extents.empty() ? "" : " x ") + std::to_string(extent);
  if (!is_matrix) fail("the held ", held.name, " must be a number or a vector, but is ", extents);
  fail("the held ", held.name, " must be a ", side, " x ", side, " matrix or its diagonal, but is ",
       held.shape.size() == 1 ? "a vector of " : "", extents);
}

// Values in the shape that the family's own parameter has. One number serves for all entries of a vector.
Parameter shaped(const Family& family, const Held& held, std::vector<double> values) {
  const Parameters current = family.parameters(0);
  const std::vector<size_t>& shape = parameter_named(current, held.name).shape;
  const size_t side = shape.empty() ? 1 : shape[0];
  const bool is_matrix = family.kind().role_of(held.name) == Role::matrix;
  check_shape(held, is_matrix, side);
  if (shape.empty() && values.size() == 1) return {held.name, values[0]};
  if (values.size() == 1) values.assign(side, values[0]);
  if (is_matrix && values.size() != side) return {held.name, std::move(values), {side, side}};
  return {held.name, std::move(values)};
}

Parameter from_init(const Distribution& component, const Group& group, std::string_view name) {
  const Parameters parameters = part_on(component, group).parameters();
  return parameter_named(parameters, name);
}

// A start is brought into the covariance form, but a held matrix must already have it.
void check_form(const Group& group, const Parameter& value) {
  if (group.form == nullptr || group.form->traits.correlated || group.kind().role_of(value.name) != Role::matrix)
    return;
  const size_t side = value.shape[0];
  for (size_t i = 0; i < value.values.size(); ++i) {
    const bool on_diagonal = value.shape.size() == 1 || i % (side + 1) == 0;
    if (on_diagonal ? group.is_spherical() && value.values[i] != value.values[0] : value.values[i] != 0) {
      fail("the held ", value.name, " does not have covariance_type '", group.form->name, "'");
    }
  }
}

void check_can_hold(const Group& group, std::string_view name) {
  const Role role = group.kind().role_of(name);
  if (role != Role::matrix && role != Role::loadings) return;
  if (group.settings.rank > 0)
    fail("the factor form estimates its loadings and noise together, so it cannot hold ", name);
  if (group.is_linked())
    fail("covariance_type '", group.form->name, "' links the components' matrices, so it cannot hold one ", name);
}

class Holds {
 public:
  Holds(const Model& model, const FitOptions& options, size_t width)
      : model_(model),
        init_(options.init ? options.init->components() : std::vector<Distribution>()),
        init_weights_(options.init ? options.init->weights() : std::vector<double>()),
        width_(width),
        result_(model.specification()) {}

  void hold_tails(double df) {
    const Group& group = *result_.groups[0];
    const std::optional<size_t> tail = group.kind().index_of(Role::tail);
    if (!tail) fail("df is given, but every column of X is an angle");
    const std::string name(group.kind().parameters[*tail].name);
    for (size_t k = 0; k < std::min(init_.size(), result_.components); ++k) {
      const double given = number_in(from_init(init_[k], group, name));
      if (given != df) fail("df is ", df, ", but component ", k, " of init has ", given);
    }
    add({0, HeldParameter::kEveryComponent, {name, df}});
  }

  void hold(const Held& held) {
    if (held.component >= model_.components())
      fail("fixed names component ", held.component, ", but there are ", model_.components());
    if (held.values.empty() && held.component >= init_.size()) {
      fail("fixed names '", held.name, "' of component ", held.component, " without a value, so init must have it");
    }
    if (held.name != "weight") return hold_parameter(held);
    const double weight =
        held.values.empty() ? init_weights_[held.component] : positive_number({"weight", held.values});
    if (weight == 0) fail("a held weight must be positive, but that of component ", held.component, " is 0");
    result_.held_weights[held.component] = weight;
  }

  Specification finish() && {
    double total = 0;
    for (const auto& [k, weight] : result_.held_weights) total += weight;
    const bool all = result_.held_weights.size() == model_.components();
    if (all ? std::abs(total - 1) > 1e-9 : total >= 1)
      fail("the weights in fixed sum to ", total, all ? ", not 1" : ", which leaves none for the others");
    return std::move(result_);
  }

 private:
  std::vector<size_t> groups_that_have(const Held& held) const {
    std::vector<size_t> groups;
    std::vector<std::string_view> offered;
    if (model_.components() > 1) offered.emplace_back("weight");
    for (size_t g = 0; g < result_.groups.size() && held.component < result_.components; ++g) {
      for (const ParameterRole& parameter : result_.groups[g]->kind().parameters) {
        if (parameter.name == held.name) groups.push_back(g);
        if (std::ranges::find(offered, parameter.name) == offered.end()) offered.push_back(parameter.name);
      }
    }
    if (groups.empty()) {
      fail(model_.components() > 1 ? joined("component ", held.component) : "the distribution", " has no parameter '",
           held.name, "' to hold; it has ", quoted_list(offered));
    }
    return groups;
  }

  void hold_parameter(const Held& held) {
    const std::vector<size_t> groups = groups_that_have(held);
    check_can_hold(*result_.groups[groups[0]], held.name);
    const bool divided = groups.size() > 1 && held.values.size() > 1;
    const bool by_column = result_.groups[groups[0]]->kind().role_of(held.name) == Role::location;
    if (const size_t wanted = by_column ? width_ : groups.size(); divided && held.values.size() != wanted)
      fail("the held ", held.name, " must have ", wanted, " entries, but has ", held.values.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      const Family& family = *model_.terms()[groups[i]].part;
      const Group& group = family.group();
      const std::vector<double> values =
          divided ? picked(held.values, by_column ? group.columns : Columns{i}) : held.values;
      const Parameter value =
          values.empty() ? from_init(init_[held.component], group, held.name) : shaped(family, held, values);
      check_form(group, value);
      // A tied scale is one parameter.
      const bool shared = group.is_tied() && is_scale(group.kind().role_of(held.name));
      for (size_t k = 0; k < result_.components; ++k) {
        if (shared || k == held.component) add({groups[i], k, value});
      }
    }
  }

  void add(HeldParameter wanted) {
    for (const HeldParameter& held : result_.held) {
      if (held.group != wanted.group || !held.applies_to(wanted.component) || held.value.name != wanted.value.name)
        continue;
      if (held.value.values == wanted.value.values) return;
      fail(wanted.value.name, " of component ", wanted.component, " is held at two values");
    }
    result_.held.push_back(std::move(wanted));
  }

  const Model& model_;
  std::vector<Distribution> init_;
  std::vector<double> init_weights_;
  size_t width_;
  Specification result_;
};

}  // namespace

Specification with_holds(const Model& model, const FitOptions& options, size_t width) {
  Holds holds(model, options, width);
  if (options.df && !options.fixed_components) holds.hold_tails(*options.df);
  for (const Held& held : options.fixed) holds.hold(held);
  return std::move(holds).finish();
}

}  // namespace bellmix
