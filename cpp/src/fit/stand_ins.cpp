#include "fit/stand_ins.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/product.hpp"
#include "families/registry.hpp"
#include "support/arguments.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

// Calls edit(parameter, role, column within it, turn) on each parameter of the part that has the column, and builds the
// result.
template <class Edit>
Distribution edited(const Distribution& component, size_t column, const Edit& edit) {
  if (component.kind() != "Product") {
    Parameters parameters = component.parameters();
    const Kind& kind = kind_named(component.kind());
    for (Parameter& parameter : parameters)
      edit(parameter, kind.role_of(parameter.name), column, component.turn(column));
    return Distribution::make(component.kind(), parameters);
  }
  std::vector<Product::Part> parts = Product(component).parts();
  for (auto& [columns, part] : parts) {
    const auto found = std::ranges::find(columns, column);
    if (found != columns.end()) part = edited(part, static_cast<size_t>(found - columns.begin()), edit);
  }
  return Product(parts);
}

// A redundant column that is not constant follows from others.
bool is_correlated(const Distribution& component, size_t column) {
  bool correlated = false;
  edited(component, column, [&](const Parameter& matrix, Role role, size_t j, const std::optional<Turn>& /*turn*/) {
    if (role != Role::matrix || matrix.shape.size() < 2) return;
    const size_t d = matrix.shape[0];
    const auto root = [&](size_t i) { return std::sqrt(matrix.values[i * d + i]); };
    for (size_t i = 0; i < j; ++i) correlated |= std::abs(matrix.values[j * d + i]) > 1e-6 * root(i) * root(j);
  });
  return correlated;
}

double deviation_of(const Distribution& law) {
  const Kind& kind = kind_named(law.kind());
  const std::optional<size_t> index = kind.index_of(Role::deviation);
  const Parameters parameters = law.parameters();
  return index ? number_in(parameter_named(parameters, kind.parameters[*index].name)) : law.standard_deviation()[0];
}

// The root mean square, or 0 if that is only rounding.
double distance_from(const Distribution& law, const DataView& batch, size_t column, const FitOptions& options) {
  const double loc = law.mode()[0];
  const double period = law.turn() ? law.turn()->period : 0;
  double length = 0;
  double count = 0;
  for (size_t i = 0; i < batch.rows(); ++i) {
    if (std::isnan(batch(i, column)) || (options.sample_weight && (*options.sample_weight)(i) == 0)) continue;
    length = std::hypot(length, period > 0 ? std::remainder(batch(i, column) - loc, period) : batch(i, column) - loc);
    ++count;
  }
  const double distance = length / std::sqrt(std::max(count, 1.0));
  return distance > 8 * kEpsilon * (std::abs(loc) + period) ? distance : 0;
}

}  // namespace

StandIns stand_ins_of(const OnlineFit& state, const DataView& batch, const FitOptions& options) {
  StandIns found;
  if (state.redundant_columns.empty()) return found;
  const Distribution first = state.model.components()[0];
  // A sphere has one deviation, which any column that varies keeps honest.
  const bool spherical = form_of(options.covariance_type).traits.spherical;
  std::vector<size_t> on_sphere;
  for (size_t j = 0; spherical && j < batch.columns(); ++j) {
    if (!first.turn(j)) on_sphere.push_back(j);
  }
  const bool sphere_is_honest = !std::ranges::includes(state.redundant_columns, on_sphere);
  double widest = 0;
  for (const size_t j : state.redundant_columns) {
    const bool is_angle = first.turn(j).has_value();
    if (!is_angle && (options.reg_covar > 0 || sphere_is_honest || is_correlated(first, j))) continue;
    const Distribution law = first.marginal({j});
    const double distance = distance_from(law, batch, j, options);
    (distance > 0 ? found.lifted : found.kept)[j] = distance > 0 ? distance : deviation_of(law);
    if (!is_angle) widest = std::max(widest, distance);
  }
  for (size_t i = 0; widest > 0 && i < on_sphere.size(); ++i) {
    found.kept.erase(on_sphere[i]);
    found.lifted[on_sphere[i]] = widest;
  }
  return found;
}

Distribution with_column(const Distribution& component, size_t column, double deviation, std::optional<double> loc) {
  return edited(component, column, [&](Parameter& parameter, Role role, size_t j, const std::optional<Turn>& turn) {
    std::vector<double>& values = parameter.values;
    if (role == Role::location && loc) values[j] = *loc;
    if (role == Role::deviation) values[0] = deviation;
    if (role == Role::concentration) values[0] = 1 / square(deviation * 2 * kPi / turn.value().period);
    if (role == Role::loadings) std::fill_n(&values[j * parameter.shape[1]], parameter.shape[1], 0.0);
    if (role != Role::matrix) return;
    const size_t d = parameter.shape.size() == 2 ? parameter.shape[0] : 0;
    for (size_t i = 0; i < d; ++i) values[j * d + i] = values[i * d + j] = 0;
    values[j * d + j] = std::max(square(deviation), 1e-300);
  });
}

std::vector<Distribution> with_deviations(std::vector<Distribution> components, const Deviations& deviations,
                                          double factor) {
  for (const auto& [column, deviation] : deviations) {
    for (Distribution& component : components) component = with_column(component, column, factor * deviation);
  }
  return components;
}

}  // namespace bellmix
