#pragma once

/// Variational Bayes for Gaussian mixtures: Bishop, Pattern Recognition and Machine Learning, section 10.2.

#include <cstdint>
#include <optional>
#include <vector>

#include "bellmix/fit.hpp"

namespace bellmix {

enum class WeightPrior : std::uint8_t {
  dirichlet_process,       ///< Each component in turn takes a Beta(1, concentration) share of what is left.
  dirichlet_distribution,  ///< Symmetric, with that concentration.
};

/// Each precision matrix is Wishart(inverse(covariance), degrees_of_freedom), and its component's mean is Gaussian
/// about `mean`, with mean_precision times that precision. What is unset comes from the data, so it follows their
/// units.
struct VariationalPrior {
  WeightPrior weights = WeightPrior::dirichlet_process;
  std::optional<double> concentration = std::nullopt;       ///< Positive. Unset, 1 / n_components.
  double mean_precision = 1;                                ///< Positive.
  std::optional<double> degrees_of_freedom = std::nullopt;  ///< Over d - 1. Unset, d.
  std::vector<double> mean = {};                            ///< Empty takes that of the rows.
  std::vector<double> covariance = {};  ///< d x d, or its diagonal. Empty takes the unbiased one of the rows.
};

/// With the prior, this is the whole posterior.
struct VariationalState {
  /// Each component has the posterior's mean, the inverse of its mean precision matrix, and its mean weight.
  Mixture model;
  std::vector<double> counts;  ///< The summed responsibilities.
};

struct VariationalFit {
  VariationalState state;
  VariationalPrior prior;  ///< With nothing unset.
  /// The law of a new row, a mixture of MultivariateT: equation 10.81.
  Mixture predictive;
  /// The E-step as a mixture: it gives the responsibilities, and its logpdf plus `log_scale` is their log normaliser.
  Mixture responsible;
  double log_scale = 0;
  /// The Dirichlet's parameters; or the first ones of the sticks' Betas, and their second ones.
  std::vector<double> concentrations = {};
  std::vector<double> later_concentrations = {};
  std::vector<double> mean_precisions = {};
  std::vector<double> degrees_of_freedom = {};
  /// The total bound at each iteration, without the terms that no step changes.
  std::vector<double> lower_bounds = {};
  StopReason stop_reason = StopReason::max_iter;
  std::vector<std::size_t> redundant_columns = {};
};

/// Maximises the bound, with at most n_components. Without `start`, it searches as fit_mixture does, empties the
/// components that the bound is higher without, and orders the rest by falling weight.
///
/// x is a table. Of the options it takes covariance_type, if that is full, tied, diagonal or spherical; the weights;
/// reg_covar, which is added to each row's scatter; and those on starts, stopping, progress and threads. With
/// last_change_from, that and `tol` are of the total bound. It throws as fit_mixture does, and for any other option.
VariationalFit fit_variational(const DataArgument& x, std::size_t n_components, const VariationalPrior& prior = {},
                               const FitOptions& options = {},
                               const std::optional<VariationalState>& start = std::nullopt);

}  // namespace bellmix
