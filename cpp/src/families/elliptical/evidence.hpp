#pragma once

// The marginal likelihood of the components' scatters, under two levels of inverse Wishart priors. docs/fitting.md has
// the formulas.

#include <span>
#include <vector>

#include "support/numbers.hpp"

namespace bellmix {

// What a form leaves free in a matrix.
struct MatrixShape {
  size_t width;
  bool diagonal;
  double columns_each = 1;  // that share a diagonal entry, as on a sphere

  size_t size() const { return diagonal ? width : triangle(width); }
  size_t diagonal_index(size_t j) const { return diagonal ? j : triangle(j) + j; }
};

// The strengths of the priors, as places on their ladders. Each search for the best starts from the last.
struct Rungs {
  int own = 4;
  int pooled = 4;
  int searches = 0;
};

struct Posterior {
  double log_evidence = 0;
  // Each matrix has the prior of `rows` rows whose scatter is its multiple of `scatter`.
  double rows = 0;
  std::vector<double> scatter;
  std::vector<double> multiples;
};

// `scatters` holds a packed matrix for each count of rows. If `is_tied`, there is one, and only the upper level.
Posterior posterior_of(const MatrixShape& shape, std::span<const double> rows, const double* scatters, bool is_tied,
                       Rungs& rungs);

// The mean precision is that of a scatter divided by the rows, the prior's rows and these.
double extra_rows(const MatrixShape& shape);
// Half of the mean log determinant of the precision, less that of its mean, for all of those rows together.
double log_uncertainty(const MatrixShape& shape, double rows);

}  // namespace bellmix
