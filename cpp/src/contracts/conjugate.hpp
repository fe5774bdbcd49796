#pragma once

// The conjugate priors of a variational fit: Bishop, Pattern Recognition and Machine Learning, section 10.2.

#include <span>
#include <vector>

#include "bellmix/variational.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// The Gauss-Wishart prior of each component, in the user's units.
struct ComponentPrior {
  double mean_rows;  // beta
  double df;         // nu
  std::vector<double> mean;
  Parameter scatter;  // the inverse of the Wishart's scale

  // What the uncertainty of a mean and a matrix, with so many rows each, adds to a row's expected log-density.
  double log_factor(double mean_count, double matrix_count) const;
};

// The posterior of the weights, given each component's rows.
class WeightPosterior {
 public:
  WeightPosterior(WeightPrior kind, double concentration, std::span<const double> rows);

  // The Dirichlet's parameters, or the first of each stick's Beta; then the second of those, if any.
  const std::vector<double>& own() const { return own_; }
  const std::vector<double>& rest() const { return rest_; }
  std::vector<double> means() const;
  std::vector<double> mean_logs() const;
  double log_normaliser() const;

 private:
  std::vector<double> own_;
  std::vector<double> rest_;
};

}  // namespace bellmix
