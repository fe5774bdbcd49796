// Elliptical's M-step and gradient. The form takes those of the matrices from the scatters found here.

#include <algorithm>

#include "families/elliptical/elliptical.hpp"
#include "linalg/triangles.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// About the next location.
void Elliptical::add_scatter(FamilySums statistics, size_t k, double* scatter) const {
  const double* first = statistics.sums + k * sums_size() + 1;
  const double* second = first + width();
  const double inverse = inverse_weight(statistics, k);
  for (size_t i = 0; i < width(); ++i) {
    const double shift = first[i] * inverse;
    if (scales_.is_diagonal()) {
      scatter[i] += second[i] - shift * first[i];
    } else {
      for (size_t j = 0; j <= i; ++j) scatter[triangle(i) + j] += second[triangle(i) + j] - shift * first[j];
    }
  }
}

// Of the components in `range`. Parameter expansion divides by the summed expected precisions instead of the rows, and
// for several components by their mean weighted by df.
bool Elliptical::mean_scatter(FamilySums statistics, Range range, bool expand, double* scatter) const {
  std::fill_n(scatter, scales_.size(), 0.0);
  double total = 0;
  double precision_by_df = 0;
  double total_by_df = 0;
  for (size_t k = range.first; k < range.end; ++k) {
    add_scatter(statistics, k, scatter);
    total += statistics.totals[k];
    if (!expand) continue;
    precision_by_df += summed_precisions(statistics, k) / std::max(eta(k), 1e-12);
    total_by_df += statistics.totals[k] / std::max(eta(k), 1e-12);
  }
  const double precisions =
      scales_.is_tied() ? total * precision_by_df / total_by_df : summed_precisions(statistics, range.first);
  const double divisor = expand ? precisions : total;
  if (is_held(range.first, kScale) || !(divisor > kEmptyTotal)) return false;
  const double inverse = 1 / divisor;
  for (size_t i = 0; i < scales_.size(); ++i) scatter[i] *= inverse;
  for (size_t j = 0; group().settings.reg_covar > 0 && j < width(); ++j)
    scatter[scales_.diagonal_index(j)] += added_variance(j);
  return true;
}

void Elliptical::maximise(FamilySums statistics, Step step, double* next) const {
  // Parameter expansion needs the whole scale to be free, which a floored column is not.
  const auto is_floored = [](const ColumnProfile& column) { return column.constant || column.collinear; };
  const bool expand = is_student() && step == Step::bold && group().kept_tails.empty() &&
                      !(group().is_linked() && group().form->has_equal_volumes()) &&
                      (group().is_spherical() || std::ranges::none_of(group().profiles, is_floored));
  for (size_t k = 0; k < components(); ++k) {
    const double inverse = inverse_weight(statistics, k);
    for (size_t j = 0; j < width(); ++j) next[offset(k) + j] += statistics.sums[k * sums_size() + 1 + j] * inverse;
  }
  const auto own = [&](size_t k, double* out) { return mean_scatter(statistics, {k, k + 1}, expand, out); };
  const auto pooled = [&](double* out) { return mean_scatter(statistics, {0, components()}, expand, out); };
  scales_.form().maximise(scales_.problem(), {own, pooled, statistics.totals}, scales_in(next));
  if (is_student()) maximise_df(statistics, step, expand && shared_size() == 0 && !group().is_linked(), next);
}

std::vector<double> Elliptical::log_determinants_after_step(const ScaleForm& form, FamilySums statistics) const {
  std::vector<double> next(coordinates().begin(), coordinates().end());
  ScaleCoordinates<double> at = scales_in(next.data());
  if (&form != &scales_.form()) {
    next.resize(components() * scales_.size());
    at = {nullptr, next.data(), scales_.size()};
    for (size_t k = 0; k < components(); ++k) form.contract(scales_.problem(), scales_.factor(k), at, k);
  }
  const auto own = [&](size_t k, double* out) { return mean_scatter(statistics, {k, k + 1}, false, out); };
  const auto pooled = [&](double* out) { return mean_scatter(statistics, {0, components()}, false, out); };
  form.maximise(scales_.problem(), {own, pooled, statistics.totals}, at);
  const Scratch memory(scales_.size());
  std::vector<double> logs(components());
  for (size_t k = 0; k < components(); ++k) {
    const double* factor =
        form.expand(scales_.problem(), at, k, false, memory.data()) ? memory.data() : scales_.factor(k);
    LogProduct product;
    for (size_t j = 0; j < width(); ++j) product.multiply(factor[scales_.diagonal_index(j)]);
    logs[k] = 2 * product.log();
  }
  return logs;
}

void Elliptical::gradient(FamilySums statistics, double* out) const {
  const auto moments = [&](size_t k) { return statistics.sums + k * sums_size() + 1; };
  parallel_for(components(), 4 * real(components() * scales_.size()), [&](size_t k) {
    scales_.precision_times(k, moments(k), out + offset(k));
    if (is_student()) out[offset(k) + stride() - 1] = eta_slope(statistics, k);
  });
  const auto by_factor = [&](const double* inverse, const double* second, double total, double* by) {
    if (!scales_.is_diagonal()) factor_gradient(inverse, second, total, width(), by);
    for (size_t j = 0; scales_.is_diagonal() && j < width(); ++j)
      by[j] = (second[j] * square(inverse[j]) - total) * inverse[j];
    return true;
  };
  const auto own = [&](size_t k, double* by) {
    return by_factor(scales_.whitener(k), moments(k) + width(), statistics.totals[k], by);
  };
  const auto pooled = [&](double* by) {
    const Scratch sum(scales_.size());
    std::fill_n(sum.data(), scales_.size(), 0.0);
    for (size_t k = 0; k < components(); ++k)
      kernels().add_multiple(1, moments(k) + width(), scales_.size(), sum.data());
    const double total = std::accumulate(statistics.totals, statistics.totals + components(), 0.0);
    return by_factor(scales_.whitener(0), sum.data(), total, by);
  };
  const auto second = [&](size_t k, double* packed) {
    return std::copy_n(moments(k) + width(), scales_.size(), packed), true;
  };
  scales_.form().gradient(scales_.problem(), scales_in(coordinates().data()),
                          {{own, pooled, statistics.totals}, second}, scales_in(out));
}

void Elliptical::add_expected_sums(const double* totals, double* sums) const {
  for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
    sums[0] += totals[k];
    double* second = sums + 1 + width();
    // The M-step adds it again.
    for (size_t j = 0; j < width(); ++j) second[scales_.diagonal_index(j)] -= totals[k] * added_variance(j);
    scales_.add_matrix(scales_.factor(k), totals[k], second);
    if (is_student()) add_expected_tail_sums(k, totals[k], sums + sums_size() - kTailDerivatives);
  }
}

}  // namespace bellmix
