#include "families/elliptical/elliptical_law.hpp"

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "special/gamma.hpp"
#include "support/arguments.hpp"
#include "support/scratch.hpp"

namespace bellmix {

EllipticalLaw::EllipticalLaw(const Parameters& parameters, bool has_df)
    : Law({finite_vector(parameter_named(parameters, "loc")).size(), true}),
      has_df_(has_df),
      df_(has_df ? positive_number(parameter_named(parameters, "df")) : kInf),
      loc_(parameter_named(parameters, "loc").values) {}

Parameters EllipticalLaw::parameters_around(Parameters matrix) const {
  matrix.emplace(matrix.begin(), "loc", loc_);
  if (has_df_) matrix.emplace_back("df", df_);
  return matrix;
}

Distribution EllipticalLaw::univariate(double loc, double variance, double df) const {
  if (has_df_) return StudentT(df, loc, std::sqrt(variance));
  return Normal(loc, std::sqrt(variance));
}

// loc + z / sqrt(u), with z Gaussian and u ~ Gamma(df / 2, rate df / 2).
void EllipticalLaw::draw(Stream stream, size_t n, double* out) const {
  const size_t d = loc_.size();
  const Scratch scratch((d + 1) * kBlockRows);
  double* x = scratch.data();
  double* stretch = x + d * kBlockRows;
  for (size_t first = 0; first < n; first += kBlockRows) {
    if (d > 100) checkpoint();
    const size_t rows = std::min(kBlockRows, n - first);
    draw_block(stream, first, round_up(rows, kRowMultiple), x);
    draw_stretches(stream.branch(d).key(first), rows, stretch);
    for (size_t j = 0; j < d; ++j) {
      for (size_t i = 0; i < rows; ++i) x[j * kBlockRows + i] = loc_[j] + x[j * kBlockRows + i] * stretch[i];
    }
    kernels().scatter(x, d, rows, out + first * d);
  }
}

void EllipticalLaw::draw_stretches(std::uint64_t key, size_t n, double* out) const {
  std::fill_n(out, n, 1.0);
  if (df_ > 1e40) return;
  kernels().log_gamma_draws(key, n, df_ / 2, out);
  const double log_rate = std::log(df_ / 2);
  for (size_t i = 0; i < n; ++i) out[i] = (log_rate - out[i]) / 2;
  kernels().exp(out, n, out);
}

std::vector<double> EllipticalLaw::mean() const { return df_ > 1 ? loc_ : std::vector(loc_.size(), kNaN); }

// Where the variances diverge, a cross moment has infinite parts of both signs, and so does not exist.
std::vector<double> EllipticalLaw::covariance() const {
  const size_t d = loc_.size();
  const double inflation = variance_inflation(df_);
  std::vector<double> matrix(d * d);
  for (size_t i = 0; i < d; ++i) {
    if (d > 256) checkpoint();
    for (size_t j = 0; j < d; ++j) matrix[i * d + j] = i == j || df_ > 2 ? entry(i, j) * inflation : kNaN;
  }
  return matrix;
}

std::vector<double> EllipticalLaw::variances() const {
  std::vector<double> each(loc_.size());
  for (size_t j = 0; j < each.size(); ++j) each[j] = entry(j, j) * variance_inflation(df_);
  return each;
}

std::vector<double> EllipticalLaw::deviations() const {
  std::vector<double> each(loc_.size());
  for (size_t j = 0; j < each.size(); ++j) each[j] = std::sqrt(entry(j, j)) * std::sqrt(variance_inflation(df_));
  return each;
}

double EllipticalLaw::entropy() const {
  const size_t d = loc_.size();
  const double log_peak = student_constant(1 / df_, d).value - real(d) * kLogTwoPi / 2 - log_determinant() / 2;
  return mean_log_kernel_drop(1 / df_, d) - log_peak;
}

}  // namespace bellmix
