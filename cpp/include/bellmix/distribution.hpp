#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bellmix/data.hpp"
#include "bellmix/parameters.hpp"

namespace bellmix {

class Law;

/// The functions that map each row to a number.
enum class Function : std::uint8_t { pdf, logpdf, cdf, sf, logcdf, logsf, ppf, isf, lower_tail_mean, upper_tail_mean };

/// Any probability distribution: an immutable value, cheap to copy and safe to share between threads.
/// The classes of families.hpp and mixture.hpp construct one, and read its parameters back.
///
/// Each function of a point takes a number and returns one, or takes a DataView and returns a value for each row.
/// A NaN cell is missing: a multivariate density is that of the other cells, and a row with none gives NaN.
///
/// A method throws std::invalid_argument if the law has no such thing (a multivariate law has no cdf), if the data have
/// another number of columns, or if `out` has another size than the result.
class Distribution {
 public:
  /// Builds a distribution from what kind() and parameters() return. Not for mixtures and products.
  /// Throws std::invalid_argument for an unknown kind, and as the class's constructor does.
  static Distribution make(std::string_view kind, const Parameters& parameters);

  /// The name of the class, such as "StudentT".
  std::string_view kind() const;
  /// The constructor's arguments. A diagonal matrix is given as the vector of its diagonal.
  Parameters parameters() const;
  std::size_t dimension() const;
  bool is_multivariate() const;
  /// Set for distributions of one angle.
  std::optional<Turn> turn() const;

  /// Set for a column that is an angle.
  std::optional<Turn> turn(std::size_t column) const;

  /// The names of the columns, or nothing.
  const std::vector<std::string>& columns() const;
  /// Takes one distinct name for each column, or none.
  Distribution with_columns(std::vector<std::string> names) const;

  template <class X>
  auto pdf(const X& x) const {
    return evaluate(Function::pdf, x);
  }
  template <class X>
  auto logpdf(const X& x) const {
    return evaluate(Function::logpdf, x);
  }

  /// The rest are for one value or one angle. On a circle, the cdf is the mass from `low` to x.
  template <class X>
  auto cdf(const X& x) const {
    return evaluate(Function::cdf, x);
  }
  template <class X>
  auto sf(const X& x) const {
    return evaluate(Function::sf, x);
  }
  template <class X>
  auto logcdf(const X& x) const {
    return evaluate(Function::logcdf, x);
  }
  template <class X>
  auto logsf(const X& x) const {
    return evaluate(Function::logsf, x);
  }
  /// NaN outside [0, 1].
  template <class X>
  auto ppf(const X& x) const {
    return evaluate(Function::ppf, x);
  }
  template <class X>
  auto isf(const X& x) const {
    return evaluate(Function::isf, x);
  }
  /// E[X | X <= ppf(p)], or E[X | X >= isf(p)] if `upper`: the expected shortfall. For laws on the line.
  template <class X>
  auto tail_mean(const X& p, bool upper = false) const {
    return evaluate(upper ? Function::upper_tail_mean : Function::lower_tail_mean, p);
  }
  /// The interval with tails of (1 - confidence) / 2, for a confidence in [0, 1]. On a circle, it is the arc from first
  /// to second, about the mean direction.
  std::pair<double, double> interval(double confidence) const;
  void interval(const DataArgument& confidence, std::span<double> starts, std::span<double> ends) const;
  /// The mass met going up from start to end. Ends a whole turn apart give 1, and equal ends 0.
  double arc_probability(double start, double end) const;
  void arc_probability(const DataArgument& starts, const DataArgument& ends, std::span<double> out) const;

  double evaluate(Function function, double x) const;
  std::vector<double> evaluate(Function function, const DataArgument& x) const;
  /// The same, into the caller's memory. In every method, `out` may overlap the input.
  void evaluate(Function function, const DataArgument& x, std::span<double> out) const;

  /// One entry for each column. A moment that does not exist is NaN, and one that diverges is infinite.
  /// For an angle, they are the direction, variance and deviation of Resultant.
  std::vector<double> mean() const;
  std::vector<double> variance() const;
  std::vector<double> standard_deviation() const;
  /// Row-major. Not for angles.
  std::vector<double> covariance() const;
  /// These two are not for mixtures. The entropy is -E[log density], in nats.
  std::vector<double> mode() const;
  double entropy() const;

  /// The law of some distinct columns, in the order given. One column gives a univariate law. Names survive.
  Distribution marginal(const std::vector<std::size_t>& columns) const;
  /// The law of the other columns, given finite values of some, at which the density must not be zero.
  Distribution conditional(const std::map<std::size_t, double>& given) const;
  /// The rows, with each NaN replaced by its conditional mean, or mean direction.
  void impute(const DataArgument& x, std::span<double> out) const;
  /// The law of the inner product with `a`, which is finite and not all zero. For Gaussian and t laws and mixtures.
  Distribution project(const std::vector<double>& a) const;
  /// (x - loc)' inverse(matrix) (x - loc) on the observed cells, for a multivariate Gaussian or t.
  void squared_mahalanobis(const DataArgument& x, std::span<double> out) const;
  /// The chi-square or F tail of each row's distance to its likeliest Gaussian or t component.
  void outlier_pvalue(const DataArgument& x, std::span<double> out) const;

  /// `count` draws, row after row. They depend on the seed alone, not on the number of threads.
  std::vector<double> rvs(std::size_t count, std::uint64_t seed) const;
  void rvs(std::span<double> out, std::uint64_t seed) const;

  /// For the library's own use.
  explicit Distribution(std::shared_ptr<const Law> law) : law_(std::move(law)) {}
  const Law& law() const { return *law_; }

 protected:
  /// Throws unless `other` is of the given kind.
  Distribution(Distribution other, std::string_view kind);
  double number(std::string_view name) const;
  std::vector<double> numbers(std::string_view name) const;
  /// In full, row after row.
  std::vector<double> matrix(std::string_view name) const;

 private:
  std::shared_ptr<const Law> law_;
  std::shared_ptr<const std::vector<std::string>> columns_;
};

}  // namespace bellmix
