// Elliptical's coordinates and parameters.

#include "families/elliptical/elliptical.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"

namespace bellmix {
namespace {

constexpr double kStartingEta = 0.15;

bool has_tails(const Group& group) { return group.kind().index_of(Role::tail).has_value(); }

size_t stride_of(const Group& group) {
  const size_t width = group.columns.size();
  return width + Scales::form_for(group).own_size(width) + (has_tails(group) ? 1 : 0);
}

}  // namespace

Elliptical::Elliptical(const GroupPointer& group, size_t components)
    : Family(group, components, stride_of(*group), Scales::form_for(*group).shared_size(group->columns.size())),
      student_(has_tails(*group)),
      can_share_(can_share(*group, components)),
      scales_(*group, components),
      tail_constants_(student_ ? components : 0) {
  std::vector<double> factor(scales_.size(), 0.0);
  const ColumnProfile& first = ruling_column(*group, 0);
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& scale = group->is_spherical() ? first : group->profiles[j];
    at(0)[j] = group->profiles[j].centre / scale.unit;
    factor[scales_.diagonal_index(j)] = scale.spread / scale.unit;
  }
  scales_.form().contract(width(), factor.data(), scales_in(coordinates().data()), 0);
  if (student_) at(0)[stride() - 1] = kStartingEta;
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
  gap_data_.reset();
  const bool valid = scales_.prepare(scales_in(coordinates().data()), [this](size_t k) { return is_held(k, kScale); });
  if (student_) prepare_tails();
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
  std::vector<double> location(width());
  for (size_t j = 0; j < width(); ++j) location[j] = loc(k)[j] / scales_.inverse_units()[j];
  const DfBounds& bounds = group().settings.df_bounds;
  Parameters all;
  all.reserve(3);
  all.push_back(group().settings.multivariate ? Parameter("loc", std::move(location)) : Parameter("loc", location[0]));
  all.push_back(scale_parameter(k));
  if (student_) all.emplace_back("df", is_held(k, kDf) ? 1 / eta(k) : std::clamp(1 / eta(k), bounds.low, bounds.high));
  return all;
}

void Elliptical::assign(size_t k, const Parameter& parameter) {
  const Role role = kind().role_of(parameter.name);
  if (role == Role::tail) {
    at(k)[stride() - 1] = 1 / positive_number(parameter);
  } else if (role == Role::location) {
    if (finite_vector(parameter).size() != width())
      fail("loc must have ", width(), " entries, but has ", parameter.values.size());
    for (size_t j = 0; j < width(); ++j) at(k)[j] = parameter.values[j] * scales_.inverse_units()[j];
  } else {
    scales_.form().contract(width(), scales_.factor_of(parameter, role).data(), scales_in(coordinates().data()), k);
  }
}

void Elliptical::assign_all(std::span<const Parameters> parameters, const double* weights) {
  const auto given = [&](size_t k, ParameterIndex which) -> const Parameter& {
    return parameter_named(parameters[k], kind().parameters[which].name);
  };
  const auto differ = [&](ParameterIndex which) {
    size_t k = 1;
    while (k < components() && given(k, which).values == given(0, which).values) ++k;
    return k < components();
  };
  parallel_for(components(), 4 * scales_.problem().cycles, [&](size_t k) {
    assign(k, given(k, kLoc));
    if (k == 0 || !scales_.is_tied()) assign(k, given(k, kScale));
    if (student_) assign(k, given(k, kDf));
  });
  const double total = std::reduce(weights, weights + components());
  const auto share = [&](size_t k) { return total > 0 ? weights[k] / total : 1 / real(components()); };
  if (student_ && group().settings.tied_df && differ(kDf)) {
    double mean = 0;
    for (size_t k = 0; k < components(); ++k) mean += share(k) * eta(k);
    for (size_t k = 0; k < components(); ++k) at(k)[stride() - 1] = mean;
  }
  if (shared_size() == 0 || !differ(kScale)) return;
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
  scales_.form().maximise(scales_.problem(), {own, pooled}, scales_in(coordinates().data()));
}

size_t Elliptical::free_parameters() const {
  const size_t scales = count_free(kScale);
  const size_t dfs = student_ ? count_free(kDf) : 0;
  return count_free(kLoc) * width() + scales * scales_.form().own_size(width()) + (scales > 0 ? shared_size() : 0) +
         (group().settings.tied_df ? std::min<size_t>(dfs, 1) : dfs);
}

}  // namespace bellmix
