// Elliptical under a Gauss-Wishart prior. Its rows join the sums, so the M-step gives the variational posterior.

#include <algorithm>
#include <cmath>

#include "families/elliptical/elliptical.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// The bound is the entropy of the responsibilities, plus the log normalisers of the posteriors. That entropy is the
// log-likelihood less its expected complete-data part.
double Elliptical::apply_conjugate(FamilySums raw, EditedSums out) {
  const ComponentPrior& prior = *group().conjugate;
  const size_t d = width();
  if (prior_scatter_.empty()) {
    prior_scatter_.assign(scales_.size(), 0.0);
    scales_.add_matrix(scales_.factor_of(prior.scatter, Role::matrix).data(), 1, prior_scatter_.data());
  }
  const Scratch pull(d);
  double penalty = 0;
  for (size_t k = 0; k < components(); ++k) {
    double* first = out.sums + k * sums_size() + 1;
    double* second = first + d;
    penalty += raw.totals[k] * scales_.log_peak_in_units(k) - scales_.trace(k, second) / 2;
    penalty += real(d) / 2 * std::log(prior.mean_rows + raw.totals[k]);
    for (size_t i = 0; i < d; ++i) {
      pull[i] = prior.mean[i] * scales_.inverse_units()[i] - loc(k)[i];
      first[i] += prior.mean_rows * pull[i];
      if (!scales_.is_diagonal())
        kernels().add_multiple(prior.mean_rows * pull[i], pull.data(), i, second + triangle(i));
      second[scales_.diagonal_index(i)] += prior.mean_rows * square(pull[i]) + raw.totals[k] * regularisation(i);
    }
    kernels().add_multiple(1, prior_scatter_.data(), scales_.size(), second);
    first[-1] += prior.mean_rows;
    out.totals[k] += prior.df;
  }
  const std::vector<double> log_determinants = log_determinants_after_step(scales_.form(), {out.totals, out.sums});
  const double mean_rows = std::accumulate(raw.totals, raw.totals + components(), 0.0) / real(components());
  for (size_t k = 0; k < components(); ++k) {
    const double rows = scales_.is_tied() ? mean_rows : raw.totals[k];
    const double df = prior.df + rows;
    penalty += df / 2 * (log_determinants[k] + real(d) * std::log(df / 2));
    penalty += prior.df * (scales_.log_peak_in_units(k) - scales_.log_peak(k));
    for (size_t j = 0; j < d; ++j) penalty -= log_gamma((df - real(j)) / 2);
    out.log_factors[k] += prior.log_factor(raw.totals[k], rows);
  }
  return penalty;
}

}  // namespace bellmix
