// Elliptical's coordinates and parameters.

#include "families/elliptical/elliptical.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"

namespace bellmix {

Elliptical::Elliptical(const GroupPointer& group, size_t components)
    : TailedFamily(group, components, scale_form_of(*group).own_size(group->columns.size()),
                   scale_form_of(*group).shared_size(group->columns.size())),
      can_share_(can_share(*group, components)),
      scales_(*group, components) {
  std::vector<double> factor(scales_.size(), 0.0);
  const ColumnProfile& first = ruling_column(*group, 0);
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& column = group->profiles[j];
    at(0)[j] = column.centre * scales_.inverse_units()[j];
    factor[scales_.diagonal_index(j)] = (group->is_spherical() ? first : column).spread * scales_.inverse_units()[j];
  }
  scales_.form().contract(scales_.problem(), factor.data(), scales_in(coordinates().data()), 0);
  for (size_t k = 1; k < components; ++k) copy_own(k, *this, 0);
}

bool Elliptical::can_share(const Group& group, size_t components) {
  return group.is_tied() && group.has_correlations() && components > 1 && group.columns.size() > 2;
}

double Elliptical::search_cost_of(const Group& group, size_t components) {
  const size_t width = group.columns.size();
  const size_t matrices = can_share(group, components) ? 1 : components;
  const double entries = real(matrices * (group.has_correlations() ? triangle(width) : width));
  return real(width) + entries / 7 + real(components) * (real(width) / 7 + (has_tails(group) ? 5 : 0));
}

bool Elliptical::prepare() {
  gap_tables_.reset();
  const bool valid = scales_.prepare(scales_in(coordinates().data()), [this](size_t k) { return is_held(k, kScale); });
  prepare_tails();
  if (valid && can_share_) prepare_sharing();
  return valid;
}

// Moments about the shared centre cancel by the squared distance to it, so distant components do not share.
void Elliptical::prepare_sharing() {
  constexpr double kFarthest = 40;
  const size_t d = width();
  ones_.assign(d, 1.0);
  shared_centre_.assign(d, 0.0);
  whitened_locs_.resize(components() * d);
  for (size_t k = 0; k < components(); ++k)
    kernels().add_multiple(1 / real(components()), loc(k), d, shared_centre_.data());
  sharing_ = true;
  for (size_t k = 0; k < components(); ++k) {
    double* whitened = &whitened_locs_[k * d];
    for (size_t j = 0; j < d; ++j) whitened[j] = loc(k)[j] - shared_centre_[j];
    for (size_t i = d; i-- > 0;) whitened[i] = kernels().dot(scales_.whitener(0) + triangle(i), whitened, i + 1);
    sharing_ = sharing_ && kernels().dot(whitened, whitened, d) < square(kFarthest);
  }
}

Parameter Elliptical::scale_parameter(size_t k) const {
  const std::string name(kind().parameters[kScale].name);
  const size_t d = width();
  const double* inverse_units = scales_.inverse_units();
  if (!group().settings.multivariate) return {name, scales_.factor(k)[0] / inverse_units[0]};
  std::vector<double> variances(d);
  for (size_t j = 0; j < d; ++j) {
    variances[j] = scales_.variance(k, j) / inverse_units[j] / inverse_units[j];
    if (!(variances[j] > 1e-305 && variances[j] < 1e305)) {
      fail("column ", group().columns[j], " has a variance outside the range of float64: rescale it");
    }
  }
  if (scales_.is_diagonal()) return {name, std::move(variances)};
  std::vector<double> matrix = outer_square(scales_.factor(k), d);
  for (size_t i = 0; i < d; ++i) {
    for (size_t j = 0; j < d; ++j) matrix[i * d + j] = matrix[i * d + j] / inverse_units[i] / inverse_units[j];
  }
  // Rounding can make a matrix at the floor indefinite. The least inflation that mends it is taken.
  double inflation = kEpsilon;
  while (inflation < 1 && symptoms(k, nullptr).ill_conditioned && cholesky_factor(matrix, d).empty()) {
    inflation *= 16;
    for (size_t j = 0; j < d; ++j) matrix[j * d + j] = variances[j] * (1 + inflation);
  }
  return {name, std::move(matrix), {d, d}};
}

Parameters Elliptical::parameters(size_t k) const {
  Parameters matrix;
  matrix.push_back(scale_parameter(k));
  return parameters_around(k, scales_.inverse_units(), std::move(matrix));
}

void Elliptical::assign(size_t k, const Parameter& parameter) {
  if (assign_location_or_tail(k, parameter, scales_.inverse_units())) return;
  scales_.form().contract(scales_.problem(), scales_.factor_of(parameter, kind().role_of(parameter.name)).data(),
                          scales_in(coordinates().data()), k);
}

void Elliptical::assign_all(std::span<const Parameters> parameters, const double* weights) {
  const auto given = [&](size_t k, ParameterIndex which) -> const Parameter& {
    return parameter_named(parameters[k], kind().parameters[which].name);
  };
  size_t first_other = 1;
  while (first_other < components() && given(first_other, kScale).values == given(0, kScale).values) ++first_other;
  const bool is_pooled = group().is_linked() || (scales_.is_tied() && first_other < components());
  parallel_for(components(), 4 * scales_.problem().cycles, [&](size_t k) {
    assign(k, given(k, kLoc));
    if (!is_pooled && (k == 0 || !scales_.is_tied())) assign(k, given(k, kScale));
    if (is_student()) assign(k, given(k, kDf));
  });
  const double total = std::reduce(weights, weights + components());
  const auto share = [&](size_t k) { return total > 0 ? weights[k] / total : 1 / real(components()); };
  pool_tails(share);
  if (!is_pooled) return;
  // The M-step for rows that have these matrices as their scatters.
  const auto add = [&](size_t k, double weight, double* out) {
    scales_.add_matrix(scales_.factor_of(given(k, kScale), kind().parameters[kScale].role).data(), weight, out);
  };
  const auto own = [&](size_t k, double* out) {
    std::fill_n(out, scales_.size(), 0.0);
    add(k, 1, out);
    return true;
  };
  const auto pooled = [&](double* out) {
    std::fill_n(out, scales_.size(), 0.0);
    for (size_t k = 0; k < components(); ++k) add(k, share(k), out);
    return true;
  };
  std::vector<double> rows(components());
  for (size_t k = 0; k < components(); ++k) rows[k] = std::max(share(k), kEpsilon);
  for (int step = 0; step < (group().is_linked() ? 3 : 1); ++step)
    scales_.form().maximise(scales_.problem(), {own, pooled, rows.data()}, scales_in(coordinates().data()));
}

size_t Elliptical::free_parameters() const {
  const size_t scales = count_free(kScale);
  return free_locations_and_tails() + (scales > 0 ? scales_.form().free_parameters(width(), scales) : 0);
}

}  // namespace bellmix
