#include "fit/problem.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/product.hpp"
#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "fit/groups.hpp"
#include "models/frozen.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

constexpr double kStartingBackground = 0.1;

bool covers(const Model::Term& term, size_t k) { return k >= term.first && k < term.first + term.part->components(); }

// Of turning a model into distributions or back, which factorises every matrix.
double conversion_cycles(const Model& model) {
  const auto coordinates = real(model.coordinate_count());
  return coordinates * (10 + std::sqrt(coordinates / real(model.components())) / 4);
}

const Frozen* frozen_in(const Model& model) { return dynamic_cast<const Frozen*>(model.terms()[0].part.get()); }

}  // namespace

Problem::Problem(const Dataset& data, size_t components, FitOptions options)
    : data_(data),
      options_(std::move(options)),
      components_(components),
      start_(components + (options_.background ? 1 : 0)) {
  if (options_.init) check_init(*options_.init);
  if (!options_.fixed_components) data.check_count(components);
  const std::vector<Group> groups = groups_for(data, components, options_);
  if (options_.fixed_components) {
    freeze(options_.init.value());
  } else {
    for (const Group& group : groups) start_.add(family_named(group.family).make(group, components), 0);
  }
  if (options_.background) {
    start_.add(family_named("uniform").make(background_for(data, groups), 1), components);
    std::ranges::fill(start_.log_weights(), options_.init ? 0 : -std::log(real(components)));
    start_.log_weights().back() = std::log(kStartingBackground);
  }
  if (options_.init) {
    const std::vector<Distribution> given = options_.init->components();
    assign(start_, given);
    for (const Model::Term& term : start_.terms()) {
      if (term.first == 0) term.part->pool_shared(options_.init->weights().data());
    }
    for (size_t k = 0; k < given.size(); ++k) start_.log_weights()[k] = std::log(options_.init->weights()[k]);
  }
  holds_ = Holds(options_, data.width(), start_);
}

void Problem::check_init(const Mixture& init) const {
  const std::vector<Distribution> given = init.components();
  if (given.size() != components_ &&
      !(options_.background && given.size() == components_ + 1 && given.back().kind() == "Uniform")) {
    fail("n_components is ", components_, ", but init has ", given.size(), " components",
         given.back().kind() == "Uniform" ? ": for its last one, pass background=True" : "");
  }
  if (init.dimension() != data_.width()) fail("X has ", data_.width(), " columns, but init has ", init.dimension());
  if (init.is_multivariate() != data_.is_table() && !options_.fixed_components) {
    fail("the model to start from takes X of shape ", init.is_multivariate() ? "(n, 1), not (n,)" : "(n,), not (n, 1)");
  }
}

void Problem::freeze(const Mixture& init) {
  std::vector<Distribution> given = init.components();
  given.erase(given.begin() + static_cast<std::ptrdiff_t>(components_), given.end());
  start_.add(std::make_unique<Frozen>(Mixture(given, std::vector(components_, 1 / real(components_)))), 0);
}

void Problem::assign(Model& model, const std::vector<Distribution>& components) const {
  parallel_for(components.size(), conversion_cycles(model), [&](size_t k) { assign(model, k, components[k]); });
}

void Problem::assign(Model& model, size_t k, const Distribution& component) const {
  for (const Model::Term& term : model.terms()) {
    Family& family = *term.part;
    if (!covers(term, k) || family.stride() == 0) continue;
    const Distribution part = component.kind() == "Product" ? component.marginal(family.group().columns) : component;
    if (part.kind() != family.kind() || part.dimension() != family.group().columns.size()) {
      fail("component ", k, " of init has a ", part.kind(), " where family '", options_.family, "' fits a ",
           family.kind(), " to X of this shape");
    }
    const Parameters parameters = part.parameters();
    for (const std::string_view name : family.parameter_names())
      family.assign(k - term.first, parameter_named(parameters, name));
  }
}

Model Problem::blank(size_t components) const {
  Model model(components);
  for (const Model::Term& term : start_.terms()) {
    if (term.first > 0) continue;
    const Group& group = term.part->group();
    std::unique_ptr<Family> family = family_named(group.family).make(group, components);
    const std::optional<size_t> df = options_.df ? family->parameter_index("df") : std::nullopt;
    for (size_t k = 0; df && k < components; ++k) family->hold(k, *df);
    model.add(std::move(family), 0);
  }
  return model;
}

Model Problem::extended(const Model& lead) const {
  Model model = start_;
  const size_t known = lead.terms()[0].part->components();
  for (size_t k = 0; k < components_; ++k) model.copy_component(k, lead, k % known);
  if (known < components_) model.log_weights()[known] = -kInf;
  if (options_.background) model.log_weights().back() = lead.joint().log_weights().back();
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
  assign(own, other.components_of(model));
  own.log_weights() = model.joint().log_weights();
  restore_held(own);
  return own;
}

std::vector<Distribution> Problem::components_of(const Model& model) const {
  const Frozen* frozen = frozen_in(model);
  std::vector<Distribution> components =
      frozen != nullptr ? frozen->mixture().components() : std::vector<Distribution>();
  const size_t first = components.size();
  components.resize(model.components(), Distribution(nullptr));
  parallel_for(components.size() - first, conversion_cycles(model),
               [&](size_t i) { components[first + i] = component_of(model, first + i); });
  return components;
}

Distribution Problem::component_of(const Model& model, size_t k) const {
  std::vector<Product::Part> parts;
  for (size_t t = 0; t < model.terms().size(); ++t) {
    const Model::Term& term = model.terms()[t];
    if (!covers(term, k)) continue;
    const Parameters parameters = holds_.exact_parameters(t, k, term.part->parameters(k - term.first));
    parts.push_back({term.part->group().columns, Distribution::make(term.part->kind(), parameters)});
  }
  const bool whole = parts.size() == 1 && parts[0].distribution.is_multivariate() == data_.is_table();
  return whole ? parts[0].distribution : Product(parts);
}

std::vector<size_t> Problem::redundant_columns(const Model& model) const {
  std::vector<size_t> columns;
  for (const Model::Term& term : model.terms()) term.part->add_redundant_columns(columns);
  std::ranges::sort(columns);
  return columns;
}

}  // namespace bellmix
