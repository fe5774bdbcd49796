// The laws that follow from a multivariate one.

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "bellmix/mixture.hpp"
#include "contracts/law.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// The columns that are not among those chosen, which must be distinct and exist.
Columns others(const Distribution& distribution, const Columns& chosen) {
  std::vector<bool> taken(distribution.dimension());
  for (const size_t column : chosen) {
    if (column >= taken.size())
      fail("there is no column ", column, ": this ", distribution.kind(), " has ", taken.size());
    if (taken[column]) fail("column ", column, " is named twice");
    taken[column] = true;
  }
  Columns rest;
  for (size_t j = 0; j < taken.size(); ++j) {
    if (!taken[j]) rest.push_back(j);
  }
  return rest;
}

Distribution named_as(const Distribution& derived, const Distribution& source, const Columns& columns) {
  return source.columns().empty() ? derived : derived.with_columns(picked(source.columns(), columns));
}

// No entry of `a` is zero.
Distribution projected(const Distribution& distribution, const std::vector<double>& a) {
  const std::string_view kind = distribution.kind();
  if (kind == "Mixture") {
    std::vector<Distribution> parts = Mixture(distribution).components();
    for (Distribution& part : parts) part = projected(part, a);
    return Mixture(parts, Mixture(distribution).weights());
  }
  const Parameters parameters = distribution.parameters();
  if (kind == "Uniform" && a.size() == 1 && !distribution.turn()) {
    const auto [low, high] = std::minmax({a[0] * parameters[0].values[0], a[0] * parameters[1].values[0]});
    return Uniform(low, high);
  }
  const std::optional<double> df = distribution.law().df();
  if (!df) fail("project needs Gaussian or t columns, but met a ", kind);
  const double loc = kernels().dot(a.data(), parameter_named(parameters, "loc").values.data(), a.size());
  const double scale = distribution.is_multivariate()
                           ? distribution.law().scale_along(a)
                           : std::abs(a[0]) * number_in(parameter_named(parameters, "scale"));
  if (find_parameter(parameters, "df") != nullptr) return StudentT(*df, loc, scale);
  return Normal(loc, scale);
}

}  // namespace

Distribution Distribution::marginal(const Columns& columns) const {
  if (columns.empty()) fail("columns must name at least one column");
  const bool whole = others(*this, columns).empty() && std::ranges::is_sorted(columns);
  if (whole && (columns.size() > 1 || !is_multivariate())) return *this;
  return named_as(law_->marginal(columns), *this, columns);
}

Distribution Distribution::conditional(const std::map<size_t, double>& given) const {
  Columns columns;
  std::vector<double> values;
  for (const auto& [column, value] : given) {
    if (!std::isfinite(value)) fail("the value given for column ", column, " must be finite, but is ", value);
    columns.push_back(column);
    values.push_back(value);
  }
  const Columns rest = others(*this, columns);
  if (rest.empty()) fail("values are given for every column, which leaves none to have a law");
  return given.empty() ? *this : named_as(law_->conditional(columns, values, rest), *this, rest);
}

Distribution Distribution::project(const std::vector<double>& a) const {
  if (const Parameter direction("a", a); finite_vector(direction).size() != dimension()) {
    fail("a has ", a.size(), " entries, but this ", kind(), " has ", dimension(), " columns");
  }
  Columns used;
  for (size_t j = 0; j < a.size(); ++j) {
    if (a[j] != 0) used.push_back(j);
  }
  if (used.empty()) fail("a must not be all zero");
  return projected(marginal(used).with_columns({}), picked(a, used));
}

}  // namespace bellmix
