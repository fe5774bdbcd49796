#pragma once

// The gamma functions behind Student's t, in terms of eta = 1 / df.

#include <cstddef>

namespace bellmix {

double log_gamma(double x);
double digamma(double x);

// Sums over j from 0 to count - 1, for df > count - 1, good to about 1e-8 each: of lgamma((df - j) / 2), and of
// digamma((df - j) / 2) - log(df / 2).
double log_multivariate_gamma(double df, std::size_t count);
double multivariate_digamma_excess(double df, std::size_t count);

struct TailConstant {
  double value;
  double slope;
  double curvature;
};

// The log of t's normaliser over the Gaussian's in d dimensions, lgamma((df + d) / 2) - lgamma(df / 2) - d / 2
// log(df / 2), with its derivatives in eta. Nothing cancels as eta goes to 0.
TailConstant student_constant(double eta, std::size_t d);
// Turns the constant for d dimensions into that for d + 2.
void add_two_dimensions(double eta, std::size_t d, TailConstant& constant);

// The variance of t over its squared scale: infinite up to df = 2, and NaN up to 1.
double variance_inflation(double df);
// The mean of minus the log-kernel, which is d / 2 for the Gaussian.
double mean_log_kernel_drop(double eta, std::size_t d);

// The classical EM update of eta, given the mean derivative of the log-likelihood in eta.
double em_update_of_eta(double eta, double mean_score);

}  // namespace bellmix
