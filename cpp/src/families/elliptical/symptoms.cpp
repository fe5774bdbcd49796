// What Elliptical says of components and columns that have lost their spread.

#include <algorithm>
#include <cmath>

#include "families/elliptical/elliptical.hpp"
#include "linalg/triangles.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Below this share of a column's variance, its variance given the earlier ones may be the floor, magnified.
constexpr double kSingularShare = 2.5e-11;

}  // namespace

Symptoms Elliptical::symptoms(size_t k, const double* weights) const {
  Symptoms found;
  if (is_held(k, kScale)) return found;
  bool on_every_step = true;
  bool on_any_step = false;
  const Scratch variances(width());
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& column = group().profiles[j];
    const double pivot_squared = square(scales_.factor(k)[scales_.diagonal_index(j)]);
    const double variance = variances[j] = scales_.variance(k, j);
    const double magnified = scales_.is_diagonal() ? 1 : magnification(scales_.whitener(k), variances.data(), j);
    found.ill_conditioned = found.ill_conditioned || magnified > kIllConditioned;
    if (column.constant || column.collinear) continue;
    if (group().floor(j) > column.floor) {
      found.on_step_floor = found.on_step_floor || pivot_squared <= square(scales_.floors()[j] * (1 + 1e-9));
      on_every_step = false;
      continue;
    }
    const double added = added_variance(j);
    const double floor =
        std::max(group().is_spherical() ? scales_.floors()[j] : column.floor * scales_.inverse_units()[j],
                 4 * kEpsilon * std::abs(loc(k)[j]));
    found.on_ties = found.on_ties || pivot_squared - added <= 4 * square(floor) || 4 * kSingularShare * magnified >= 1;
    const bool on_step =
        variance < square(std::min(kRoundingDeviation * column.step, column.spread / 2) * scales_.inverse_units()[j]);
    on_any_step = on_any_step || on_step;
    on_every_step = on_every_step && on_step;
  }
  // A sphere's one variance is kept honest by any column that still varies.
  if (components() > 1 && on_any_step && (on_every_step || !group().is_spherical())) found.on_ties = true;
  found.thin = weights != nullptr && scales_.is_thin(k, weights);
  return found;
}

// A sample showed the collinearity, and the fit on all rows confirms it.
void Elliptical::add_redundant_columns(std::vector<size_t>& columns) const {
  for (size_t j = 0; j < width() && count_free(kScale) > 0; ++j) {
    const ColumnProfile& column = group().profiles[j];
    bool floored = column.collinear;
    for (size_t k = 0; floored && k < components(); ++k) {
      const double floor =
          std::max(square(column.floor * scales_.inverse_units()[j]), kSingularShare * scales_.variance(k, j));
      floored = group().settings.reg_covar > 0 || is_held(k, kScale) ||
                square(scales_.factor(k)[scales_.diagonal_index(j)]) < 4 * floor;
    }
    if (column.constant || floored) columns.push_back(group().columns[j]);
  }
}

}  // namespace bellmix
