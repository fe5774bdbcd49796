// Elliptical under the score, and under the prior that a finished fit keeps.
//
// A component's shrinkage is a number of rows, and their packed scatter.

#include <algorithm>
#include <cmath>

#include "families/elliptical/elliptical.hpp"
#include "linalg/triangles.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// A constant column tells nothing, so the prior leaves it out.
struct Elliptical::Varying {
  Columns columns;
  MatrixShape shape;

  explicit Varying(const Elliptical& family) : shape{} {
    const bool spherical = family.group().is_spherical();
    columns.reserve(family.width());
    for (size_t j = 0; j < family.width(); ++j) {
      if (spherical || !family.group().profiles[j].constant) columns.push_back(j);
    }
    shape = {spherical ? 1 : columns.size(), family.scales_.is_diagonal(), spherical ? real(columns.size()) : 1};
  }

  // Calls visit(index in a whole packed matrix, index in one of `shape`).
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (shape.diagonal) visit(columns[i], shape.width > 1 ? i : 0);
      for (size_t j = 0; j <= i && !shape.diagonal; ++j) visit(triangle(columns[i]) + columns[j], triangle(i) + j);
    }
  }
};

double Elliptical::rows_needed() const {
  const bool has_own_axes = !scales_.is_diagonal() && (!group().is_linked() || group().form->has_own_axes());
  const double columns = has_own_axes ? real(width()) : 1;
  return kRowsToDetermine * (columns + (is_student() && count_free(kDf) > 0 ? 1 : 0));
}

double Elliptical::rows_needed_in_all() const {
  return group().is_linked() && !scales_.is_diagonal() ? kRowsToDetermine * real(width()) : 0;
}

// For a Gaussian, it is the number of rows.
double Elliptical::scatter_weight(FamilySums raw, Range range) const {
  double sum = kEmptyTotal;
  for (size_t k = range.first; k < range.end; ++k) sum += raw.sums[k * sums_size()];
  return sum;
}

void Elliptical::add_blur(double weight, double* scatter) const {
  for (size_t j = 0; j < width(); ++j) scatter[scales_.diagonal_index(j)] += weight * scales_.blur(j);
}

Posterior Elliptical::posterior(FamilySums raw, const Varying& varying, Rungs& rungs) const {
  const size_t size = varying.shape.size();
  const Scratch memory((scales_.is_tied() ? 1 : components()) * (size + 1) + scales_.size());
  double* whole = memory.data();
  double* rows = whole + scales_.size();
  double* scatters = rows + (scales_.is_tied() ? 1 : components());
  size_t count = 0;
  for (size_t first = 0, end = 0; first < components(); first = end) {
    end = scales_.is_tied() ? components() : first + 1;
    if (is_held(first, kScale)) continue;
    std::fill_n(whole, scales_.size(), 0.0);
    for (size_t k = first; k < end; ++k) add_scatter(raw, k, whole);
    rows[count] = std::accumulate(raw.totals + first, raw.totals + end, kEmptyTotal);
    for (size_t j = 0; j < width(); ++j)
      whole[scales_.diagonal_index(j)] = std::max(whole[scales_.diagonal_index(j)], 0.0);
    add_blur(scatter_weight(raw, {first, end}), whole);
    double* own = scatters + count++ * size;
    std::fill_n(own, size, 0.0);
    varying.for_each([&](size_t from, size_t to) { own[to] += whole[from]; });
  }
  return posterior_of(varying.shape, {rows, count}, scatters, scales_.is_tied(), rungs);
}

double Elliptical::add_prior_rows(size_t k, double rows, const double* scatter, EditedSums out) const {
  double* sums = out.sums + k * sums_size();
  const double trace = scales_.trace(k, scatter);
  kernels().add_multiple(1, scatter, scales_.size(), sums + 1 + width());
  out.totals[k] += rows;
  if (is_student()) {
    // These rows are Gaussian, so they must not count in the slope of eta.
    const double pull = trace - real(width()) * rows;
    double* derivatives = sums + sums_size() - kTailDerivatives;
    derivatives[kByEta] -= rows * tail_constant(k).slope;
    derivatives[kEtaInformation] += rows * tail_constant(k).curvature;
    derivatives[kByTau] += pull / 2;
    derivatives[kTauInformation] += trace / 2;
    out.extras[k] = rows - eta(k) * pull;  // what they add to the summed precisions
  }
  return rows * scales_.log_peak_in_units(k) - trace / 2;
}

// The evidence is that of free matrices. A linked form loses what the posteriors would gain by becoming free, which is
// their Kullback-Leibler divergence. So the score is still a lower bound that the M-step raises.
double Elliptical::cost_of_links(const Varying& varying, FamilySums edited) const {
  const std::vector<double> freed = log_determinants_after_step(*group().form->freed->scale, edited);
  const Scratch scatter(scales_.size());
  double cost = 0;
  for (size_t k = 0; k < components(); ++k) {
    std::fill_n(scatter.data(), scales_.size(), 0.0);
    add_scatter(edited, k, scatter.data());
    const double log_ratio = -2 * scales_.log_peak_in_units(k) - real(width()) * kLogTwoPi - freed[k];
    cost += (scales_.trace(k, scatter.data()) + edited.totals[k] * (log_ratio - real(varying.columns.size()))) / 2;
  }
  return cost;
}

// The Cheeseman-Stutz score: the log-likelihood, with its expected complete-data part replaced by the evidence.
double Elliptical::apply_score(FamilySums raw, EditedSums out) {
  double penalty = 0;
  for (size_t k = 0; k < components(); ++k) penalty += add_tail_prior(k, raw.totals[k], out);
  const Varying varying(*this);
  if (count_free(kScale) == 0 || varying.columns.empty()) return penalty;
  const Posterior found = posterior(raw, varying, rungs_);
  penalty -= found.log_evidence;
  const double prior_rows = found.rows + (scales_.is_tied() && scales_.is_diagonal() ? 0 : extra_rows(varying.shape));
  const Scratch scatter(scales_.size());
  for (size_t first = 0, end = 0, free = 0; first < components(); first = end) {
    end = scales_.is_tied() ? components() : first + 1;
    if (is_held(first, kScale)) continue;
    const double rows = std::accumulate(raw.totals + first, raw.totals + end, 0.0);
    std::fill_n(scatter.data(), scales_.size(), 0.0);
    for (size_t k = first; k < end; ++k)
      kernels().add_multiple(1, raw.sums + k * sums_size() + 1 + width(), scales_.size(), scatter.data());
    const double weight = scatter_weight(raw, {first, end});
    add_blur(weight, scatter.data());
    penalty += rows * scales_.log_peak_in_units(first) - scales_.trace(first, scatter.data()) / 2;

    std::fill_n(scatter.data(), scales_.size(), 0.0);
    const double multiple = found.multiples[free++];
    varying.for_each([&](size_t to, size_t from) { scatter[to] = multiple * found.scatter[from]; });
    add_prior_rows(first, prior_rows, scatter.data(), out);
    add_blur(weight, out.sums + first * sums_size() + 1 + width());
    if (!scales_.is_tied()) out.log_factors[first] += log_uncertainty(varying.shape, rows + prior_rows);
  }
  return penalty + (group().is_linked() ? cost_of_links(varying, {out.totals, out.sums}) : 0);
}

double Elliptical::apply_prior(FamilySums raw, EditedSums out) {
  if (group().settings.objective == Objective::score) return apply_score(raw, out);
  if (group().conjugate) return apply_conjugate(raw, out);
  double penalty = 0;
  for (size_t k = 0; k < group().shrinkage.size(); ++k) {
    const std::vector<double>& own = group().shrinkage[k];
    if (!own.empty()) penalty += add_tail_prior(k, raw.totals[k], out) - add_prior_rows(k, own[0], &own[1], out);
  }
  return penalty;
}

std::vector<double> Elliptical::deviations(FamilySums raw, size_t k) const {
  std::vector<double> scatter(scales_.size(), 0.0);
  const Range pooled = scales_.is_tied() ? Range{0, components()} : Range{k, k + 1};
  for (size_t other = pooled.first; other < pooled.end; ++other) add_scatter(raw, other, scatter.data());
  const double rows = std::accumulate(raw.totals + pooled.first, raw.totals + pooled.end, kEmptyTotal);
  std::vector<double> each(width());
  for (size_t j = 0; j < width(); ++j)
    each[j] = std::sqrt(std::max(scatter[scales_.diagonal_index(j)], 0.0) / rows) / scales_.inverse_units()[j];
  if (group().is_spherical()) {
    const double length =
        std::accumulate(each.begin(), each.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
    std::ranges::fill(each, length / std::sqrt(real(width())));
  }
  return each;
}

// A bound from the pivots alone.
double Elliptical::gain_of_release(FamilySums raw, size_t k) const {
  const double rows = raw.totals[k];
  if (scales_.is_tied() || rows < 2 * (scales_.is_diagonal() ? 1 : real(width())) + 2) return 0;
  std::vector<double> own(scales_.size(), 0.0);
  add_scatter(raw, k, own.data());
  for (double& entry : own) entry /= rows;
  const ScaleForm& form = group().is_linked() ? *group().form->freed->scale : scales_.form();
  std::vector<double> free(scales_.size());
  const ScaleCoordinates<double> at{nullptr, free.data(), 0};
  ScaleProblem problem = scales_.problem();
  problem.components = 1;
  const auto scatter = [&](size_t /*k*/, double* out) { return std::ranges::copy(own, out), true; };
  form.maximise(problem, {scatter, [](double* /*out*/) { return false; }, &rows}, at);
  if (!form.expand(problem, at, 0, false, own.data())) return 0;
  double gain = 0;
  for (size_t j = 0; j < width(); ++j) {
    const double ratio = own[scales_.diagonal_index(j)] / scales_.factor(k)[scales_.diagonal_index(j)];
    if (!group().profiles[j].collinear) gain += rows * ((square(ratio) - 1) / 2 - std::log(ratio));
  }
  return gain;
}

std::vector<std::vector<double>> Elliptical::shrinkage(FamilySums raw, std::span<const Treatment> treatments) const {
  const Varying varying(*this);
  std::vector<std::vector<double>> all(components());
  if (varying.columns.empty()) return all;
  Rungs rungs{rungs_.own, rungs_.pooled};
  const Posterior found = count_free(kScale) > 0 ? posterior(raw, varying, rungs) : Posterior{};
  for (size_t k = 0, free = 0; k < components(); ++k) {
    if (treatments[k].is_shrunk) all[k].assign(1 + scales_.size(), 0.0);
    if (is_held(k, kScale) || (scales_.is_tied() && k > 0)) continue;
    const double multiple = found.multiples[free++];
    if (!treatments[k].is_shrunk) continue;
    all[k][0] = found.rows;
    double* scatter = &all[k][1];
    varying.for_each([&](size_t to, size_t from) { scatter[to] = multiple * found.scatter[from]; });
    const double rows = scales_.is_tied() ? std::accumulate(raw.totals, raw.totals + components(), 0.0) : raw.totals[k];
    for (size_t j = 0; j < width(); ++j) {
      if (treatments[k].blurs(group().columns[j])) scatter[scales_.diagonal_index(j)] += rows * scales_.blur(j);
      for (size_t i = 0; i < width() && treatments[k].has_mass(group().columns[j]); ++i)
        scatter[scales_.is_diagonal() ? j : triangle(std::max(i, j)) + std::min(i, j)] = 0;
    }
  }
  return all;
}

}  // namespace bellmix
