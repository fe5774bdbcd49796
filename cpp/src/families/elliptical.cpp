#include "families/elliptical.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "families/scale_matrix.hpp"
#include "families/triangles.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

constexpr double kStartingEta = 0.15;

size_t factor_size_of(const Group& group) {
  return group.has_correlations() ? triangle(group.columns.size()) : group.columns.size();
}

template <bool Student>
std::unique_ptr<Family> make_elliptical(const Group& group, size_t components) {
  return std::make_unique<Elliptical>(group, components, Student);
}

}  // namespace

extern constexpr FamilyEntry kGaussianFamily{"gaussian", Support::line, make_elliptical<false>};
extern constexpr FamilyEntry kStudentFamily{"t", Support::line, make_elliptical<true>};

Elliptical::Elliptical(const Group& group, size_t components, bool student)
    : Family(group, components, group.columns.size() + factor_size_of(group) + (student ? 1 : 0)),
      student_(student),
      diagonal_(!group.has_correlations()),
      spherical_(group.is_spherical()),
      tied_(group.is_tied()),
      factor_size_(factor_size_of(group)),
      inverse_units_(width()),
      floors_(width()),
      whiteners_((tied_ ? 1 : components) * factor_size_),
      log_peaks_(components),
      tail_constants_(student ? components : 0) {
  // A sphere has one unit and one floor: the widest column's unit, and the finest column's floor.
  const auto varying_spread = [](const ColumnProfile& column) { return column.constant ? 0 : column.spread; };
  const auto varying_floor = [](const ColumnProfile& column) { return column.constant ? kInf : column.floor; };
  const ColumnProfile& widest = *std::ranges::max_element(group.profiles, {}, varying_spread);
  const ColumnProfile& finest = *std::ranges::min_element(group.profiles, {}, varying_floor);
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& column = group.profiles[j];
    const ColumnProfile& scale = spherical_ ? widest : column;
    const double floor = (spherical_ ? finest : column).floor / scale.unit;
    inverse_units_[j] = 1 / scale.unit;
    floors_[j] = floor > 0 ? std::max(group.reg_covar > 0 ? 0 : floor, 1e-100) : 0;
    log_volume_unit_ += std::log(scale.unit);
    has_redundant_column_ = has_redundant_column_ || (!spherical_ && (column.constant || column.collinear));
    at(0)[j] = column.centre / scale.unit;
    at(0)[width() + diagonal_index(j)] = scale.spread / scale.unit;
  }
  if (student_) at(0)[stride() - 1] = kStartingEta;
  for (size_t k = 1; k < components; ++k) std::copy_n(at(0), stride(), at(k));
}

bool Elliptical::prepare_factor(size_t k) {
  double* pivots = at(k) + width();
  double* inverse = &whiteners_[k * factor_size_];
  double mantissa = 1;
  double log_determinant = log_volume_unit_;
  for (size_t j = 0; j < width(); ++j) {
    double& pivot = pivots[diagonal_index(j)];
    if (!(pivot > 0 && pivot < kInf)) return false;
    if (!is_held(k, kScale)) pivot = std::max(pivot, floors_[j]);
    if (diagonal_) inverse[j] = 1 / pivot;
    // One log serves many pivots, while their product stays in range.
    if (const double product = mantissa * pivot; product > 1e-200 && product < 1e200) {
      mantissa = product;
    } else {
      log_determinant += std::log(mantissa);
      mantissa = pivot;
    }
  }
  if (!diagonal_) invert_triangle(pivots, width(), inverse);
  log_peaks_[k] = -(log_determinant + std::log(mantissa)) - real(width()) * kLogTwoPi / 2;
  return true;
}

bool Elliptical::prepare() {
  gap_data_.reset();
  std::atomic<bool> valid = true;
  parallel_for(tied_ ? 1 : components(), factorisation_cycles(), [&](size_t k) {
    if (!prepare_factor(k)) valid = false;
  });
  double free_eta = kNaN;
  for (size_t k = 0; k < components(); ++k) {
    if (tied_ && k > 0) {
      std::copy_n(factor(0), factor_size_, at(k) + width());
      log_peaks_[k] = log_peaks_[0];
    }
    if (!student_) continue;
    if (!is_held(k, kDf)) {
      if (!group().tied_df || std::isnan(free_eta)) free_eta = eta(k) < 1e-12 ? 0 : std::min(eta(k), kLargestEta);
      at(k)[stride() - 1] = free_eta;
    }
    tail_constants_[k] = k > 0 && eta(k) == eta(k - 1) ? tail_constants_[k - 1] : student_constant(eta(k), width());
  }
  if (valid && can_share()) prepare_sharing();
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
    for (size_t i = d; i-- > 0;) whitened[i] = kernels().dot(whitener(0) + triangle(i), whitened, i + 1);
    sharing_ = sharing_ && kernels().dot(whitened, whitened, d) < square(kFarthest);
  }
}

std::string_view Elliptical::kind() const {
  if (group().multivariate) return student_ ? "MultivariateT" : "MultivariateNormal";
  return student_ ? "StudentT" : "Normal";
}

std::vector<std::string_view> Elliptical::parameter_names() const {
  if (student_) return {"loc", group().multivariate ? "shape" : "scale", "df"};
  return {"loc", group().multivariate ? "cov" : "scale"};
}

double Elliptical::column_variance(size_t k, size_t j) const {
  if (diagonal_) return square(factor(k)[j]);
  return kernels().dot(factor(k) + triangle(j), factor(k) + triangle(j), j + 1);
}

Parameter Elliptical::scale_parameter(size_t k) const {
  const std::string name(parameter_names()[kScale]);
  const size_t d = width();
  if (!group().multivariate) return {name, factor(k)[0] / inverse_units_[0]};
  std::vector<double> variances(d);
  for (size_t j = 0; j < d; ++j) {
    variances[j] = column_variance(k, j) / inverse_units_[j] / inverse_units_[j];
    if (!(variances[j] > 1e-305 && variances[j] < 1e305)) {
      fail("column ", group().columns[j], " has a variance outside the range of float64: rescale it");
    }
  }
  if (diagonal_) return {name, std::move(variances)};
  std::vector<double> matrix = outer_square(factor(k), d);
  for (size_t i = 0; i < d; ++i) {
    for (size_t j = 0; j < d; ++j) matrix[i * d + j] /= inverse_units_[i] * inverse_units_[j];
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
  for (size_t j = 0; j < width(); ++j) location[j] = loc(k)[j] / inverse_units_[j];
  Parameters all;
  all.reserve(3);
  all.push_back(group().multivariate ? Parameter("loc", std::move(location)) : Parameter("loc", location[0]));
  all.push_back(scale_parameter(k));
  if (student_) all.emplace_back("df", 1 / eta(k));
  return all;
}

void Elliptical::assign(size_t k, const Parameter& parameter) {
  const size_t d = width();
  double* packed = at(k) + d;
  if (parameter.name == "df") {
    at(k)[stride() - 1] = 1 / positive_number(parameter);
  } else if (parameter.name == "loc") {
    if (finite_vector(parameter).size() != d) fail("loc must have ", d, " entries, but has ", parameter.values.size());
    for (size_t j = 0; j < d; ++j) at(k)[j] = parameter.values[j] * inverse_units_[j];
  } else if (parameter.name == "scale") {
    packed[0] = finite_positive_number(parameter) * inverse_units_[0];
  } else {
    const ScaleMatrix matrix(parameter, d);
    std::fill_n(packed, factor_size_, 0.0);
    double mean_variance = 0;
    for (size_t j = 0; j < d; ++j) mean_variance += matrix(j, j) / real(d);
    for (size_t i = 0; i < d; ++i) {
      packed[diagonal_index(i)] = std::sqrt(spherical_ ? mean_variance : matrix(i, i)) * inverse_units_[i];
      if (diagonal_ || matrix.is_diagonal()) continue;
      for (size_t j = triangle(i); j < triangle(i + 1); ++j) packed[j] = matrix.factor()[j] * inverse_units_[i];
    }
  }
}

void Elliptical::pool_shared(const double* weights) {
  const size_t d = width();
  const double total = std::reduce(weights, weights + components());
  const auto share = [&](size_t k) { return total > 0 ? weights[k] / total : 1 / real(components()); };
  const auto differ = [&](size_t first, size_t count) {
    for (size_t k = 1; k < components(); ++k) {
      if (!std::equal(at(0) + first, at(0) + first + count, at(k) + first)) return true;
    }
    return false;
  };
  if (student_ && group().tied_df && differ(stride() - 1, 1)) {
    double mean = 0;
    for (size_t k = 0; k < components(); ++k) mean += share(k) * eta(k);
    for (size_t k = 0; k < components(); ++k) at(k)[stride() - 1] = mean;
  }
  if (!tied_ || !differ(d, factor_size_)) return;
  std::vector<double> pooled(factor_size_, 0.0);
  for (size_t k = 0; k < components(); ++k) {
    const std::vector<double> matrix = diagonal_ ? std::vector<double>() : outer_square(factor(k), d);
    for (size_t i = 0; i < d; ++i) {
      if (diagonal_) pooled[i] += share(k) * square(factor(k)[i]);
      if (!diagonal_) kernels().add_multiple(share(k), &matrix[i * d], i + 1, &pooled[triangle(i)]);
    }
  }
  if (diagonal_) std::ranges::transform(pooled, at(0) + d, [](double variance) { return std::sqrt(variance); });
  if (!diagonal_) floored_cholesky(pooled.data(), d, floors_.data(), kRelativeFloor, at(0) + d);
  for (size_t k = 1; k < components(); ++k) std::copy_n(factor(0), factor_size_, at(k) + d);
}

size_t Elliptical::free_parameters() const {
  const size_t scales = tied_ ? (is_held(0, kScale) ? 0 : 1) : count_free(kScale);
  const size_t dfs = student_ ? count_free(kDf) : 0;
  return count_free(kLoc) * width() + scales * (spherical_ ? 1 : factor_size_) +
         (group().tied_df ? std::min<size_t>(dfs, 1) : dfs);
}

// Thin in some direction exactly when own - kThinVariance * pooled is not positive definite.
bool Elliptical::is_thin(size_t k, const double* weights) const {
  const size_t d = width();
  std::vector<double> excess(diagonal_ ? d : d * d, 0.0);
  for (size_t other = 0; other < components(); ++other) {
    if (factor_size_ > 100) checkpoint();
    const double share = (other == k ? 1 : 0) - kThinVariance * weights[other];
    const std::vector<double> matrix = diagonal_ ? std::vector<double>() : outer_square(factor(other), d);
    for (size_t i = 0; i < excess.size(); ++i) excess[i] += share * (diagonal_ ? square(factor(other)[i]) : matrix[i]);
  }
  return diagonal_ ? std::ranges::min(excess) <= 0 : cholesky_factor(excess, d).empty();
}

Symptoms Elliptical::symptoms(size_t k, const double* weights) const {
  Symptoms found;
  if (is_held(k, kScale)) return found;
  bool on_every_step = true;
  bool on_any_step = false;
  const Scratch variances(width());
  for (size_t j = 0; j < width(); ++j) {
    const ColumnProfile& column = group().profiles[j];
    const double pivot_squared = square(factor(k)[diagonal_index(j)]);
    const double variance = variances[j] = column_variance(k, j);
    const double magnified = diagonal_ ? 1 : magnification(whitener(k), variances.data(), j);
    found.ill_conditioned = found.ill_conditioned || magnified > kIllConditioned;
    if (column.constant || column.collinear) continue;
    const double added = group().reg_covar * square(inverse_units_[j]);
    const double floor =
        std::max(spherical_ ? floors_[j] : column.floor * inverse_units_[j], 4 * kEpsilon * std::abs(loc(k)[j]));
    found.on_ties = found.on_ties || pivot_squared - added <= 4 * square(floor) || 4 * kSingularShare * magnified >= 1;
    const bool on_step =
        variance < square(std::min(kRoundingDeviation * column.step, column.spread / 2) * inverse_units_[j]);
    on_any_step = on_any_step || on_step;
    on_every_step = on_every_step && on_step;
  }
  // A sphere's one variance is kept honest by any column that still varies.
  if (components() > 1 && on_any_step && (on_every_step || !spherical_)) found.on_ties = true;
  found.thin = weights != nullptr && !tied_ && is_thin(k, weights);
  return found;
}

// A sample showed the collinearity, and the fit on all rows confirms it.
void Elliptical::add_redundant_columns(std::vector<size_t>& columns) const {
  for (size_t j = 0; j < width() && count_free(kScale) > 0; ++j) {
    const ColumnProfile& column = group().profiles[j];
    bool floored = column.collinear;
    for (size_t k = 0; floored && k < components(); ++k) {
      const double floor = std::max(square(column.floor * inverse_units_[j]), kSingularShare * column_variance(k, j));
      floored = group().reg_covar > 0 || is_held(k, kScale) || square(factor(k)[diagonal_index(j)]) < 4 * floor;
    }
    if (column.constant || floored) columns.push_back(group().columns[j]);
  }
}

}  // namespace bellmix
