#pragma once

/// Fitting. Rows are observations, and NaN is a cell that is missing at random. The data must not change during a call.
///
/// Each function throws std::invalid_argument for options that contradict each other or the data, for infinite values,
/// for a column or a weight vector with nothing in it, and past a limit of limits.hpp. It throws NumericalError if a
/// valid fit leaves the range of float64.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellmix/mixture.hpp"
#include "bellmix/options.hpp"

namespace bellmix {

/// Why the final run of a fit ended.
enum class StopReason : std::uint8_t {
  converged,  ///< The remaining gain is under `tol`.
  max_iter,   ///< The likelihood was still rising.
  stalled,    ///< Even EM's own step lowered the likelihood by over `tol`: a variance is at its floor, or at rounding.
  callback,   ///< The progress callback asked for it.
};

std::string_view to_string(StopReason reason);

/// A component whose rows all have one value in a column. Its deviation there is a floor.
struct PointMass {
  std::size_t component;
  std::size_t column;
  double value;
};

/// A fitted mixture. A fit that did not converge is a result, not an error.
struct MixtureFit {
  Mixture model;  ///< Components come in order of falling weight, unless init, fixed or labels set one.
  std::string family;
  CovarianceType covariance_type = CovarianceType::full;
  double log_likelihood = 0;  ///< The total, of `model`.
  std::size_t n_parameters = 0;
  double n_samples = 0;
  double bic = 0;  ///< Lower is better, for all three criteria.
  double aic = 0;
  double icl = 0;          ///< BIC minus twice the log of each row's largest responsibility.
  bool converged = false;  ///< Whether stop_reason is that.
  StopReason stop_reason = StopReason::max_iter;
  double initial_log_likelihood = 0;  ///< At the start of the final run.
  std::vector<double> history = {};   ///< The log-likelihood after each iteration of the final run.
  /// Components that shrank onto tied points, or onto a few rows that lie close or flat by chance.
  std::vector<std::size_t> collapsed = {};
  /// Columns that are constant, or follow from earlier ones. Their variance is held at a floor.
  std::vector<std::size_t> redundant_columns = {};
  /// Components that the data do not determine, and that keep the prior. With none, the likelihood is at a maximum.
  std::vector<std::size_t> shrunk = {};
  /// Their components are among `collapsed`.
  std::vector<PointMass> point_masses = {};
  std::optional<std::size_t> rank = std::nullopt;  ///< Of the factor form.

  /// Those of `collapsed` that are no point mass. Such a fit never beats a sound one.
  std::size_t n_spurious() const;
  std::size_t n_iter() const { return history.size(); }
};

/// Searches by a bounded score, and then maximises the sum over rows of w log(sum over k of weight[k] density[k](x))
/// wherever the data determine it: docs/fitting.md has the method. There must be at least n_components rows with some
/// weight and some value.
MixtureFit fit_mixture(const DataArgument& x, std::size_t n_components, const FitOptions& options = {});

/// The free parameters of a fit to a table of this many columns, with nothing held: the weights less one, and those of
/// the family and form. It reads `family`, `covariance_type`, `rank` and `tied_df`.
std::size_t count_parameters(std::size_t columns, std::size_t n_components, const FitOptions& options = {});

/// Refits to `count` resamples of the rows, each from `model`, so that the components keep their order. `options` are
/// those of the first fit. Whole-number weights are resampled as counts, and others stay with their rows. A resample
/// that cannot be fitted, such as one that misses every value of a column, is drawn again.
std::vector<MixtureFit> bootstrap(const Mixture& model, const DataArgument& x, std::size_t count,
                                  const FitOptions& options = {});

/// A mixture that learns from a stream of batches.
struct OnlineFit {
  Mixture model;
  double weight_seen;  ///< The number of rows so far, or the sum of their weights. It must be positive.
  /// Those of the first fit, rising. A constant one has no spread to pass on, and leaves the list once it varies.
  std::vector<std::size_t> redundant_columns = {};
};

/// One step of online EM. The batch's statistics get the share (its weight / all weight so far)^0.7 beside those that
/// the model stands for, so early mistakes fade; for one component the power is 1. Batches should come in random order.
/// It is for Gaussian, t and von Mises components, and `options` are those of the first fit.
OnlineFit update_mixture(const OnlineFit& state, const DataArgument& batch, const FitOptions& options = {});

/// One distribution, fitted by maximum likelihood.
struct DistributionFit {
  Distribution distribution;
  bool converged = false;
  bool collapsed = false;  ///< The likelihood has no maximum, because of tied values.
  std::vector<std::size_t> redundant_columns = {};
  StopReason stop_reason = StopReason::converged;
  std::vector<PointMass> point_masses = {};
};

/// Fits the class named `kind`, such as "StudentT". Parameters in `given` are held. For a circular class, "period"
/// and "low" go there too, a factor class needs "rank", and a "df" of two values gives its bounds. A t law on a few
/// rows keeps a weak prior if its likelihood would make it a spike. A univariate class takes one column, and a
/// multivariate one a table.
DistributionFit fit_distribution(std::string_view kind, const DataArgument& x, const Parameters& given = {},
                                 const std::optional<DataView>& sample_weight = std::nullopt,
                                 std::vector<std::string> columns = {});

}  // namespace bellmix
