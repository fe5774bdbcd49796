#include "fit/holds.hpp"

#include <algorithm>
#include <cmath>

#include "families/arguments.hpp"
#include "families/law.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

bool is_matrix(std::string_view name) { return name == "cov" || name == "shape"; }

// Values in the shape that the family's own parameter has. One number serves for all entries of a vector.
Parameter shaped(const Family& family, const std::string& name, std::vector<double> values) {
  const Parameters current = family.parameters(0);
  const Parameter& model = parameter_named(current, name);
  if (model.shape.empty()) return values.size() == 1 ? Parameter(name, values[0]) : Parameter(name, std::move(values));
  const size_t side = model.shape[0];
  if (values.size() == 1) values.assign(side, values[0]);
  if (is_matrix(name) && values.size() != side) return {name, std::move(values), {side, side}};
  return {name, std::move(values)};
}

// A vector may come as one row or one column. A matrix comes whole, as its diagonal, or as one number.
void check_shape(const Held& held, const Family& family) {
  const auto long_axes = std::ranges::count_if(held.shape, [](size_t extent) { return extent != 1; });
  const Parameters current = family.parameters(0);
  const size_t rows = is_matrix(held.name) ? parameter_named(current, held.name).shape.at(0) : 0;
  const bool fits = is_matrix(held.name)
                        ? held.shape == std::vector{rows, rows} ||
                              (long_axes <= 1 && (held.values.size() == rows || held.values.size() == 1))
                        : long_axes <= 1;
  if (fits) return;
  std::string extents;
  for (const size_t extent : held.shape) extents += (extents.empty() ? "" : " x ") + std::to_string(extent);
  if (!is_matrix(held.name)) fail("the held ", held.name, " must be a number or a vector, but is ", extents);
  fail("the held ", held.name, " must be a ", rows, " x ", rows, " matrix or its diagonal, but is ",
       held.shape.size() == 1 ? "a vector of " : "", extents);
}

Parameter from_init(const Mixture& init, size_t k, const Family& family, const std::string& name) {
  const Distribution component = init.components()[k];
  const Parameters parameters =
      (component.kind() == "Product" ? component.marginal(family.group().columns) : component).parameters();
  return parameter_named(parameters, name);
}

// A start is brought into the covariance form, but a held matrix must already have it.
void check_form(const Family& family, const Parameter& value) {
  const CovarianceType form = family.group().covariance_type;
  if (!is_matrix(value.name) || has_correlations(form)) return;
  const size_t side = value.shape[0];
  const bool spherical = family.group().is_spherical();
  for (size_t i = 0; i < value.values.size(); ++i) {
    const bool on_diagonal = value.shape.size() == 1 || i % (side + 1) == 0;
    if (on_diagonal ? spherical && value.values[i] != value.values[0] : value.values[i] != 0) {
      fail("the held ", value.name, " does not have covariance_type '", to_string(form), "'");
    }
  }
}

}  // namespace

Holds::Holds(const FitOptions& options, size_t width, Model& model) {
  model.prepare();
  for (size_t k = 0; options.df && k < model.terms()[0].part->components() && !options.fixed_components; ++k) {
    if (options.init && model.terms()[0].part->parameter_index("df")) {
      const double given = number_in(from_init(*options.init, k, *model.terms()[0].part, "df"));
      if (given != *options.df) fail("df is ", *options.df, ", but component ", k, " of init has ", given);
    }
    hold_parameter(options, {k, "df", {*options.df}}, width, model);
  }
  for (const Held& held : options.fixed) {
    if (held.component >= model.components())
      fail("fixed names component ", held.component, ", but there are ", model.components());
    if (held.values.empty() && !(options.init && held.component < options.init->weights().size())) {
      fail("fixed names '", held.name, "' of component ", held.component, " without a value, so init must have it");
    }
    if (held.name == "weight") {
      hold_weight(options, held, model);
    } else {
      hold_parameter(options, held, width, model);
    }
  }
  double total = 0;
  for (const auto& [k, weight] : weights_) total += weight;
  if (weights_.size() == model.components() ? std::abs(total - 1) > 1e-9 : total >= 1) {
    fail("the weights in fixed sum to ", total,
         weights_.size() == model.components() ? ", not 1" : ", which leaves none for the others");
  }
  restore(model);
}

void Holds::hold_weight(const FitOptions& options, const Held& held, Model& model) {
  weights_[held.component] =
      held.values.empty() ? options.init.value().weights()[held.component] : positive_number({"weight", held.values});
  if (weights_[held.component] == 0)
    fail("a held weight must be positive, but that of component ", held.component, " is 0");
  model.hold_weight(held.component);
}

void Holds::hold_parameter(const FitOptions& options, const Held& held, size_t width, Model& model) {
  std::vector<size_t> terms;
  std::vector<std::string_view> offered;
  if (model.components() > 1) offered.emplace_back("weight");
  for (size_t t = 0; t < model.terms().size(); ++t) {
    const Model::Term& term = model.terms()[t];
    if (term.first > 0 || held.component >= term.part->components()) continue;
    if (term.part->parameter_index(held.name)) terms.push_back(t);
    for (const std::string_view name : term.part->parameter_names()) {
      if (std::ranges::find(offered, name) == offered.end()) offered.push_back(name);
    }
  }
  if (terms.empty())
    fail(model.components() > 1 ? "component " + std::to_string(held.component) : "the distribution",
         " has no parameter '", held.name, "' to hold; it has ", quoted_list(offered));
  const bool divided = terms.size() > 1 && held.values.size() > 1;
  const size_t wanted = held.name == "loc" ? width : terms.size();
  if (divided && held.values.size() != wanted)
    fail("the held ", held.name, " must have ", wanted, " entries, but has ", held.values.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    const Family& family = *model.terms()[terms[i]].part;
    if (!held.shape.empty() && !held.values.empty()) check_shape(held, family);
    const std::vector<double> values =
        divided ? picked(held.values, held.name == "loc" ? family.group().columns : Columns{i}) : held.values;
    const Parameter value = values.empty() ? from_init(options.init.value(), held.component, family, held.name)
                                           : shaped(family, held.name, values);
    // A tied scale is one parameter.
    const bool shared = family.group().is_tied() && (is_matrix(held.name) || held.name == "scale");
    for (size_t k = 0; k < family.components(); ++k) {
      if (shared || k == held.component) hold(model, terms[i], k, value);
    }
  }
}

void Holds::hold(Model& model, size_t term, size_t k, const Parameter& value) {
  Family& family = *model.terms()[term].part;
  family.assign(k, value);
  check_form(family, value);
  family.hold(k, family.parameter_index(value.name).value());
  for (auto [at, end] = values_.equal_range({term, k}); at != end; ++at) {
    if (at->second.name == value.name && at->second.values != value.values)
      fail(value.name, " of component ", k, " is held at two values");
  }
  values_.emplace(std::pair(term, k), value);
}

void Holds::restore(Model& model) const {
  for (const auto& [place, value] : values_) model.terms()[place.first].part->assign(place.second, value);
  for (const auto& [k, weight] : weights_) model.log_weights()[k] = std::log(weight);
  model.prepare();
}

Parameters Holds::exact_parameters(size_t term, size_t k, Parameters rounded) const {
  for (auto [at, end] = values_.equal_range({term, k}); at != end; ++at) {
    *std::ranges::find(rounded, at->second.name, &Parameter::name) = at->second;
  }
  return rounded;
}

std::vector<double> Holds::exact_weights(std::vector<double> rounded) const {
  for (const auto& [k, weight] : weights_) rounded[k] = weight;
  return rounded;
}

}  // namespace bellmix
