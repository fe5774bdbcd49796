#include "fit/conversion.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/product.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

bool covers(const Model::Term& term, size_t k) { return k >= term.first && k < term.first + term.part->components(); }

Distribution law_of(const Model& model, size_t term_index, size_t k) {
  const Model::Term& term = model.terms()[term_index];
  Parameters parameters = term.part->parameters(k - term.first);
  for (const HeldParameter& held : model.specification().held) {
    if (held.group == term_index && held.applies_to(k))
      *std::ranges::find(parameters, held.value.name, &Parameter::name) = held.value;
  }
  try {
    return Distribution(term.part->kind().make(parameters));
  } catch (const std::invalid_argument& error) {
    fail_numerically("the fit gave component ", k, " parameters that describe no ", term.part->kind().name, ": ",
                     error.what());
  }
}

Distribution component_of(const Model& model, size_t k, bool is_table) {
  std::vector<Product::Part> parts;
  for (size_t t = 0; t < model.terms().size(); ++t) {
    if (covers(model.terms()[t], k)) parts.push_back({model.terms()[t].part->group().columns, law_of(model, t, k)});
  }
  const bool whole = parts.size() == 1 && parts[0].distribution.is_multivariate() == is_table;
  return whole ? parts[0].distribution : Product(parts);
}

}  // namespace

std::vector<Distribution> components_of(const Model& model, bool is_table) {
  const std::optional<Distribution>& given = model.specification().groups[0]->given;
  std::vector<Distribution> components = given ? Mixture(*given).components() : std::vector<Distribution>();
  const size_t first = components.size();
  components.resize(model.components(), Distribution(nullptr));
  // Every matrix is factorised.
  const auto coordinates =
      real(model.components() * (model.terms()[0].part->shared_size() + model.terms()[0].part->stride()));
  const double cycles = coordinates * (10 + std::sqrt(coordinates / real(model.components())) / 4);
  parallel_for(components.size() - first, cycles,
               [&](size_t i) { components[first + i] = component_of(model, first + i, is_table); });
  return components;
}

std::vector<double> weights_of(const Model& model) {
  std::vector<double> weights = model.weights();
  for (const auto& [k, weight] : model.specification().held_weights) weights[k] = weight;
  return weights;
}

Distribution part_on(const Distribution& component, const Group& group) {
  return component.kind() == "Product" ? component.marginal(group.columns) : component;
}

void assign_components(Model& model, const std::vector<Distribution>& components, const std::vector<double>& weights) {
  for (const Model::Term& term : model.terms()) {
    Family& family = *term.part;
    if (family.group().given || term.first >= components.size()) continue;
    std::vector<Parameters> parameters;
    for (size_t k = term.first; covers(term, k); ++k) {
      const Distribution part = part_on(components[k], family.group());
      if (part.kind() != family.kind().name || part.dimension() != family.group().columns.size()) {
        fail("component ", k, " of init has a ", part.kind(), " where family '", family.group().family->name,
             "' fits a ", family.kind().name, " to X of this shape");
      }
      parameters.push_back(part.parameters());
    }
    family.assign_all(parameters, &weights[term.first]);
  }
}

Model converted(const Model& model, Model start, bool is_table) {
  std::vector<Distribution> components = components_of(model, is_table);
  if (start.specification().background) components.pop_back();  // it keeps its own box
  assign_components(start, components, model.weights());
  start.log_weights() = model.joint().log_weights();
  start.restore_held();
  return start;
}

}  // namespace bellmix
