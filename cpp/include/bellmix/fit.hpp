#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellmix/mixture.hpp"

namespace bellmix {

/// The form of the covariance or scale matrices. Tied ones are shared by all components.
enum class CovarianceType : std::uint8_t { full, diag, spherical, tied, tied_diag, tied_spherical };

std::string_view to_string(CovarianceType type);
CovarianceType covariance_type_named(std::string_view name);

/// What a progress callback learns.
struct Progress {
  std::size_t iteration;  ///< Of the final run on all rows, from 1.
  double log_likelihood;
  double remaining_gain;  ///< The estimate that `tol` is compared with, per row.
};

/// A parameter that a fit leaves alone.
struct Held {
  std::size_t component;
  /// "weight", or the name of a parameter. In a product, it holds that of every part that has one.
  std::string name;
  /// Empty keeps the value in `init`. A matrix is row-major. In a product, the parts' values follow one another, but
  /// "loc" has one entry for each column.
  std::vector<double> values = {};
  /// The extents of the values, which must then suit the parameter. Empty leaves that to their number.
  std::vector<std::size_t> shape = {};
};

struct FitOptions {
  /// "gaussian", "t", "von_mises", "wrapped_normal", "von_mises_fisher" or "bernoulli". A circular family on a table
  /// fits a torus, with the angles independent within a component.
  std::string family = "gaussian";
  CovarianceType covariance_type = CovarianceType::full;
  /// Holds the df of every t component. Unset, each is estimated in [0.1, infinity].
  std::optional<double> df = std::nullopt;
  /// Estimates one df for all components.
  bool tied_df = false;
  /// For every column of a circular family.
  Circle circle = {};
  /// For single columns. With "gaussian" or "t", these are von Mises, and each component is a Product.
  std::map<std::size_t, Circle> angles = {};
  /// One for each row. A weight of w acts as w copies of the row. Weights that are not all whole numbers are rescaled
  /// to sum to (sum w)^2 / sum w^2.
  std::optional<DataView> sample_weight = std::nullopt;
  /// Adds a last, uniform component over the turns and the bounding box of the data, and estimates only its weight.
  bool background = false;
  /// Names for the columns, which the model keeps and messages use.
  std::vector<std::string> columns = {};

  /// Starts from this mixture, and keeps its order and turn.
  std::optional<Mixture> init = std::nullopt;
  std::vector<Held> fixed = {};
  /// Refits only the weights of `init`, whose components may then be of any class.
  bool fixed_components = false;
  /// The number of starts. Unset lets the library choose.
  std::optional<std::size_t> n_init = std::nullopt;
  std::uint64_t seed = 0;

  /// Stops once the estimated remaining gain in mean log-likelihood is below this. 0 runs exactly max_iter iterations.
  double tol = 1e-8;
  std::optional<std::size_t> max_iter = std::nullopt;
  /// Set, it replaces that rule by scikit-learn's: plain steps, which stop one step after the mean log-likelihood
  /// changed by under `tol`. The value is the mean from before the start, or minus infinity.
  std::optional<double> last_change_from = std::nullopt;
  /// False takes plain EM steps.
  bool accelerate = true;
  /// Added to each variance after each plain step. It has the data's units squared, so prefer to leave it unset.
  std::optional<double> reg_covar = std::nullopt;

  /// Called on the caller's thread after each iteration. An exception from it stops the fit.
  std::function<void(const Progress&)> progress = {};
};

/// A fitted mixture. A fit that did not converge is a result, not an error.
struct MixtureFit {
  Mixture model;  ///< Components come in order of falling weight, unless `init` or `fixed` set one.
  std::string family;
  CovarianceType covariance_type = CovarianceType::full;
  double log_likelihood = 0;  ///< The total, of `model`.
  std::size_t n_parameters = 0;
  double n_samples = 0;
  double bic = 0;  ///< Lower is better, for all three criteria.
  double aic = 0;
  double icl = 0;  ///< BIC minus twice the log of each row's largest responsibility.
  bool converged = false;
  double initial_log_likelihood = 0;  ///< At the start of the final run.
  std::vector<double> history = {};   ///< The log-likelihood after each iteration of the final run.
  /// Components that shrank onto tied points, or onto a few rows that lie close or flat by chance.
  std::vector<std::size_t> collapsed = {};
  /// Columns that are constant, or follow from earlier ones. Their variance is held at a floor.
  std::vector<std::size_t> redundant_columns = {};

  std::size_t n_iter() const { return history.size(); }
};

/// The best sound local maximum of the likelihood that the search finds.
MixtureFit fit_mixture(const DataView& x, std::size_t n_components, const FitOptions& options = {});

/// Refits to `count` resamples of the rows, each from `model`, so that the components keep their order. `options` are
/// those of the first fit. Whole-number weights are resampled as counts, and others stay with their rows. A resample
/// that cannot be fitted, such as one that misses every value of a column, is drawn again.
std::vector<MixtureFit> bootstrap(const Mixture& model, const DataView& x, std::size_t count,
                                  const FitOptions& options = {});

/// A mixture that learns from a stream of batches.
struct OnlineFit {
  Mixture model;
  double weight_seen;  ///< The number of rows so far, or the sum of their weights.
  /// Those of the first fit, rising. A constant one has no spread to pass on, and leaves the list once it varies.
  std::vector<std::size_t> redundant_columns = {};
};

/// One step of online EM. The batch's statistics get the share (its weight / all weight so far)^0.7 beside those that
/// the model stands for, so early mistakes fade; for one component the power is 1. Batches should come in random order.
/// It is for Gaussian, t and von Mises components, and `options` are those of the first fit.
OnlineFit update_mixture(const OnlineFit& state, const DataView& batch, const FitOptions& options = {});

/// One distribution, fitted by maximum likelihood.
struct DistributionFit {
  Distribution distribution;
  bool converged = false;
  bool collapsed = false;  ///< The likelihood has no maximum, because of tied values.
  std::vector<std::size_t> redundant_columns = {};
};

/// Fits the class named `kind`, such as "StudentT". Parameters in `given` are held. For a circular class, "period"
/// and "low" go there too.
DistributionFit fit_distribution(std::string_view kind, const DataView& x, const Parameters& given = {},
                                 const std::optional<DataView>& sample_weight = std::nullopt,
                                 std::vector<std::string> columns = {});

}  // namespace bellmix
