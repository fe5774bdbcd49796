#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "bellmix/circular.hpp"
#include "bellmix/distribution.hpp"
#include "contracts/joint.hpp"
#include "support/lazy.hpp"
#include "support/random.hpp"

namespace bellmix {

using Turns = std::vector<std::optional<Turn>>;

struct Space {
  size_t dimension = 1;
  bool multivariate = false;
  std::optional<Turn> turn = std::nullopt;  // of a univariate law
  Turns turns = {};                         // of a multivariate one; empty if no column is an angle
  size_t depth = 0;                         // of mixtures and products within each other

  std::optional<Turn> turn_of(size_t column) const {
    return multivariate ? (turns.empty() ? std::nullopt : turns[column]) : turn;
  }
  bool has_angles() const { return turn || !turns.empty(); }
};

enum class Side : std::uint8_t { lower, upper };

constexpr Side opposite(Side side) { return side == Side::lower ? Side::upper : Side::lower; }

// The implementation behind a Distribution. It is checked, and given its normaliser, when it is made.
// What a law does not override is an error that names it. Elementwise results must not overlap their arguments.
class Law {
 public:
  explicit Law(const Space& space) : space_(space) {}
  virtual ~Law() = default;

  const Space& space() const { return space_; }
  virtual std::string_view kind() const = 0;
  virtual Parameters parameters() const = 0;

  // Writes n rows. Callers keep n to a few thousand.
  virtual void draw(Stream stream, size_t n, double* out) const = 0;

  // For univariate laws. Multivariate ones are scored through their family.
  virtual void log_density(const double* x, size_t n, double* out) const;
  // The mass below or above x.
  virtual void tail(Side side, const double* x, size_t n, double* out) const;
  // Its log. The default takes that of `tail` where it can, and asks far_log_tail for the rest.
  virtual void log_tail(Side side, const double* x, size_t n, double* out) const;
  virtual void quantile(Side side, const double* p, size_t n, double* out) const;
  // On the line: the mean distance by which a draw passes x on that side, counting zero if it does not.
  virtual void shortfall(Side side, const double* x, size_t n, double* out) const;
  // On the circle, for low <= start <= end <= low + period.
  virtual double arc_mass(double start, double end) const;
  virtual Resultant resultant() const;

  // Off the circle. The covariance is a full matrix.
  virtual std::vector<double> mean() const;
  virtual std::vector<double> covariance() const;
  // Of each column, without a matrix. Deviations are their roots, unless those could overflow.
  virtual std::vector<double> variances() const;
  virtual std::vector<double> deviations() const;
  virtual std::vector<double> mode() const;
  virtual double entropy() const;

  // The law of some distinct columns, in their order. One column gives a univariate law.
  virtual Distribution marginal(const Columns& columns) const;
  // The law of the `rest`, given values of the other columns. The default needs has_independent_columns().
  virtual Distribution conditional(const Columns& given, const std::vector<double>& values, const Columns& rest) const;
  // The same law with its angles on turns that start elsewhere. Only a uniform law gains turns that it lacked.
  virtual Distribution on_turns(const Turns& turns) const;

  virtual bool has_independent_columns() const { return space_.dimension == 1; }
  // Whether the family of its kind can score it, with many others at once.
  virtual bool is_scored_by_family() const { return space_.depth == 0; }
  // Of a Gaussian or t law, which are those with a Mahalanobis distance.
  virtual std::optional<double> df() const { return std::nullopt; }
  // Whether it has no matrix, or a diagonal one.
  virtual bool is_diagonal() const { return true; }
  // The columns of its loadings, if it has some.
  virtual size_t rank() const { return 0; }
  // Of a multivariate Gaussian or t law: sqrt(a' M a) for its matrix M, where nothing cancels to below zero.
  virtual double scale_along(const std::vector<double>& /*a*/) const { lacks("projection"); }

  // Built on first use, by scorer_of.
  const Lazy<Scorer>& scorer() const { return scorer_; }

 protected:
  [[noreturn]] void lacks(std::string_view what) const;
  std::vector<double> uncorrelated_covariance() const;
  // For masses that are zero or subnormal as doubles.
  virtual void far_log_tail(Side side, const double* x, size_t n, double* out) const;

 private:
  Space space_;
  Lazy<Scorer> scorer_;
};

using LawPointer = std::shared_ptr<const Law>;

}  // namespace bellmix
