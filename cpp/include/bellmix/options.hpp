#pragma once

/// What a fit can be asked for.

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellmix/mixture.hpp"

namespace bellmix {

/// The form of the covariance or scale matrices. Tied ones are shared by all components. The three letters are those
/// of mclust: the volumes, shapes and orientations are each Equal, Variable, or those of the Identity.
enum class CovarianceType : std::uint8_t {
  full,
  diag,
  spherical,
  tied,
  tied_diag,
  tied_spherical,
  VEI,
  EVI,
  VEE,
  EVE,
  VVE,
  EEV,
  VEV,
  EVV,
  factor,  ///< L L' + a diagonal, with FitOptions::rank columns in L.
  VVV = full,
  VVI = diag,
  VII = spherical,
  EEE = tied,
  EEI = tied_diag,
  EII = tied_spherical,
};

std::string_view to_string(CovarianceType type);
/// Takes three letters too. Throws std::invalid_argument, with the names, for one that is unknown.
CovarianceType covariance_type_named(std::string_view name);

/// What a form asks of the matrices.
struct FormTraits {
  CovarianceType type;
  bool correlated;             ///< They may have entries off the diagonal.
  bool spherical;              ///< Each is a multiple of the identity.
  bool tied;                   ///< They are all equal.
  std::string_view code = {};  ///< mclust's name, if it has one.
  bool follows_units = true;   ///< Fits follow a change of any one column's unit.
  bool low_rank = false;
};
std::vector<FormTraits> covariance_types();

/// A value of FitOptions::family.
struct FamilyTraits {
  std::string_view name;
  std::string_view sequence_kind;  ///< The class of its components for a sequence of values, if it takes one.
  std::string_view table_kind;     ///< Likewise for a table. Without one, each column is fitted as a part of a Product.
  bool has_forms;                  ///< It takes covariance_type and reg_covar, and angles beside its own columns.
};
std::vector<FamilyTraits> families();

enum class Prior : std::uint8_t {
  automatic,  ///< A bounded score picks the optimum, and components that the data do not determine keep its prior.
  none,       ///< The highest sound likelihood, with nothing shrunk.
};

enum class WeightType : std::uint8_t {
  counts,  ///< A weight is that many rows, whole or not.
  survey,  ///< Only the ratios matter. The weights stand for (sum w)^2 / sum w^2 rows.
};

/// Bounds on estimated degrees of freedom, with 0 < low <= high <= infinity.
struct DfBounds {
  double low = 0.1;
  double high = std::numeric_limits<double>::infinity();
};

/// What a progress callback learns.
struct Progress {
  std::size_t iteration;  ///< Of the final run on all rows, from 1. It is 0 during the search.
  double log_likelihood;  ///< During the search, an estimate for the best start so far.
  double remaining_gain;  ///< The estimate that `tol` is compared with, per row. It is infinite during the search.
};

enum class Next : std::uint8_t { proceed, stop };

/// Any callable that takes a Progress. One that returns Next::stop ends the fit, which returns its current model.
/// Results of any other type are ignored.
class ProgressCallback {
 public:
  ProgressCallback() = default;
  ProgressCallback(std::nullptr_t) {}  // NOLINT(google-explicit-constructor): as std::function

  template <std::invocable<const Progress&> Callable>
    requires(!std::same_as<Callable, ProgressCallback>)
  ProgressCallback(Callable callable) {  // NOLINT(google-explicit-constructor): as std::function
    if constexpr (std::same_as<std::invoke_result_t<Callable, const Progress&>, Next>) {
      call_ = std::move(callable);
    } else if (std::function<void(const Progress&)> observe = std::move(callable)) {
      call_ = [observe](const Progress& progress) {
        observe(progress);
        return Next::proceed;
      };
    }
  }

  explicit operator bool() const { return static_cast<bool>(call_); }
  Next operator()(const Progress& progress) const { return call_ ? call_(progress) : Next::proceed; }

 private:
  std::function<Next(const Progress&)> call_;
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
  /// Holds the df of every t component. Unset, each is estimated within `df_bounds`.
  std::optional<double> df = std::nullopt;
  /// Estimates one df for all components.
  bool tied_df = false;
  /// For every column of a circular family.
  Circle circle = {};
  /// For single columns. With "gaussian" or "t", these are von Mises, and each component is a Product.
  std::map<std::size_t, Circle> angles = {};
  /// One for each row. `weight_type` says what they mean.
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
  /// Bounds every run. Unset allows 10,000.
  std::optional<std::size_t> max_iter = std::nullopt;
  /// Set, it replaces that rule by scikit-learn's: plain steps, which stop one step after the mean log-likelihood
  /// changed by under `tol`. The value is the mean from before the start, or minus infinity.
  std::optional<double> last_change_from = std::nullopt;
  /// False takes plain EM steps.
  bool accelerate = true;
  /// Added to each variance after each plain step. It has the data's units squared, so prefer to leave it unset.
  std::optional<double> reg_covar = std::nullopt;

  /// Called on the caller's thread after each round of the search, and each iteration of the final run. An
  /// exception from it reaches the caller.
  ProgressCallback progress = {};
  /// The most threads for this call, at least 1. Unset leaves that to OpenMP, or to a ThreadScope. It changes no bit.
  std::optional<int> threads = std::nullopt;

  Prior prior = Prior::automatic;
  std::optional<DfBounds> df_bounds = std::nullopt;
  /// Unset, whole numbers are counts, and others are survey weights. Where that is in doubt, a selection is refused:
  /// for large whole numbers on rows that are no table of counts, and for a histogram that is given as shares.
  std::optional<WeightType> weight_type = std::nullopt;
  /// Of the factor form, which needs it: at least 1, and under the number of columns.
  std::optional<std::size_t> rank = std::nullopt;
  /// One for each row: its known component, or -1 or NaN. A labelled row stays in its component, and adds
  /// log(weight * density) to the likelihood. Components keep these indices.
  std::optional<DataView> labels = std::nullopt;
};

}  // namespace bellmix
