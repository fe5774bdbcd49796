#pragma once

/// The distributions. Each class can also be made from a Distribution of its kind, to read the parameters:
///
///     double df = StudentT(fit.model.components()[0]).df();
///
/// Matrices are row-major. A vector of length d in place of a d x d matrix is its diagonal.
///
/// A constructor throws std::invalid_argument, naming the parameter, unless locations are finite, scales and df are at
/// least 1e-300, and matrices are finite, symmetric and positive definite. So does one from another kind of law.

#include <utility>
#include <vector>

#include "bellmix/distribution.hpp"

namespace bellmix {

/// The Gaussian: density exp(-z^2 / 2) / (scale sqrt(2 pi)), with z = (x - loc) / scale.
class Normal : public Distribution {
 public:
  explicit Normal(double loc = 0, double scale = 1) : Distribution(make("Normal", {{"loc", loc}, {"scale", scale}})) {}
  explicit Normal(Distribution other) : Distribution(std::move(other), "Normal") {}
  double loc() const { return number("loc"); }
  double scale() const { return number("scale"); }
};

/// Student's t: density proportional to (1 + z^2 / df)^(-(df + 1) / 2), with z = (x - loc) / scale.
/// df may be infinite, which gives the Gaussian. `scale` is not the standard deviation.
class StudentT : public Distribution {
 public:
  explicit StudentT(double df, double loc = 0, double scale = 1)
      : Distribution(make("StudentT", {{"df", df}, {"loc", loc}, {"scale", scale}})) {}
  explicit StudentT(Distribution other) : Distribution(std::move(other), "StudentT") {}
  /// The Gaussian whose precision is Gamma(a, rate b), with the precision integrated out: df = 2 a, and
  /// scale = sqrt(b / a). Both must be finite and positive.
  static StudentT from_gamma(double loc, double a, double b);
  double precision() const { return 1 / scale() / scale(); }
  double df() const { return number("df"); }
  double loc() const { return number("loc"); }
  double scale() const { return number("scale"); }
};

/// The multivariate Gaussian: density exp(-q / 2) / sqrt(det(2 pi cov)), with q = (x - loc)' inverse(cov) (x - loc).
class MultivariateNormal : public Distribution {
 public:
  MultivariateNormal(const std::vector<double>& loc, std::vector<double> cov);
  explicit MultivariateNormal(Distribution other) : Distribution(std::move(other), "MultivariateNormal") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> cov() const { return matrix("cov"); }
  std::vector<double> precision() const;
  /// The inverse of the lower Cholesky factor of cov.
  std::vector<double> whitener() const;
};

/// The multivariate t: density proportional to (1 + q / df)^(-(df + d) / 2), with q = (x - loc)' inverse(shape) (x -
/// loc). The covariance is df / (df - 2) times `shape`.
class MultivariateT : public Distribution {
 public:
  MultivariateT(const std::vector<double>& loc, std::vector<double> shape, double df);
  explicit MultivariateT(Distribution other) : Distribution(std::move(other), "MultivariateT") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> shape() const { return matrix("shape"); }
  /// The inverse of shape.
  std::vector<double> precision() const;
  double df() const { return number("df"); }
};

/// The multivariate Gaussian with cov = loadings loadings' + diag(noise). It keeps and scores no d x d matrix.
/// `loadings` has a row for each column. Each noise variance must be over 1e-15 of its column's whole one.
class FactorNormal : public Distribution {
 public:
  FactorNormal(const std::vector<double>& loc, std::vector<double> loadings, const std::vector<double>& noise);
  explicit FactorNormal(Distribution other) : Distribution(std::move(other), "FactorNormal") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> loadings() const { return numbers("loadings"); }
  std::vector<double> noise() const { return numbers("noise"); }
};

/// The multivariate t whose shape has that form.
class FactorT : public Distribution {
 public:
  FactorT(const std::vector<double>& loc, std::vector<double> loadings, const std::vector<double>& noise, double df);
  explicit FactorT(Distribution other) : Distribution(std::move(other), "FactorT") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> loadings() const { return numbers("loadings"); }
  std::vector<double> noise() const { return numbers("noise"); }
  double df() const { return number("df"); }
};

/// The von Mises law: density proportional to exp(kappa cos(2 pi (x - loc) / period)), per unit of x.
/// kappa runs from 0, the uniform law, to infinity, a point.
class VonMises : public Distribution {
 public:
  explicit VonMises(double kappa, double loc = 0, const Circle& circle = {});
  explicit VonMises(Distribution other) : Distribution(std::move(other), "VonMises") {}
  /// An isotropic Gaussian in the plane, conditioned on the unit circle: kappa = |loc_xy| / sigma^2.
  static VonMises from_gaussian(const std::vector<double>& loc_xy, double sigma, const Circle& circle = {});
  double kappa() const { return number("kappa"); }
  double loc() const { return number("loc"); }
};

/// The Gaussian wrapped around the circle: the sum of its densities at x + n period, over all whole n.
/// `scale` is in the user's unit.
class WrappedNormal : public Distribution {
 public:
  WrappedNormal(double loc, double scale, const Circle& circle = {});
  explicit WrappedNormal(Distribution other) : Distribution(std::move(other), "WrappedNormal") {}
  double loc() const { return number("loc"); }
  double scale() const { return number("scale"); }
};

/// The angle of a Gaussian in the plane. It can be skewed, or have two modes. Scaling the Gaussian changes nothing, so
/// a fit sets cov[1, 1] to 1.
class ProjectedNormal : public Distribution {
 public:
  ProjectedNormal(const std::vector<double>& loc, std::vector<double> cov, const Circle& circle = {});
  explicit ProjectedNormal(Distribution other) : Distribution(std::move(other), "ProjectedNormal") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> cov() const { return matrix("cov"); }
};

/// Directions in any dimension: density proportional to exp(kappa loc . x) on the surface of the unit sphere.
/// `loc` and the rows that are scored or fitted are scaled to unit length, so they have at least two entries, and are
/// not zero. kappa is at least 0.
class VonMisesFisher : public Distribution {
 public:
  VonMisesFisher(const std::vector<double>& loc, double kappa);
  explicit VonMisesFisher(Distribution other) : Distribution(std::move(other), "VonMisesFisher") {}
  std::vector<double> loc() const { return numbers("loc"); }
  double kappa() const { return number("kappa"); }
};

/// Independent binary columns, each 1 with its own p in [0, 1]. The density is the product of p^x (1 - p)^(1 - x).
class Bernoulli : public Distribution {
 public:
  explicit Bernoulli(double p) : Distribution(make("Bernoulli", {{"p", p}})) {}
  explicit Bernoulli(const std::vector<double>& p) : Distribution(make("Bernoulli", {{"p", p}})) {}
  explicit Bernoulli(Distribution other) : Distribution(std::move(other), "Bernoulli") {}
  std::vector<double> p() const { return numbers("p"); }
};

/// The uniform law on an interval or a box, with `high` a finite way above `low`. Beside circular components of a
/// mixture it spans their turn.
class Uniform : public Distribution {
 public:
  Uniform(double low, double high);
  Uniform(const std::vector<double>& low, const std::vector<double>& high);
  explicit Uniform(Distribution other) : Distribution(std::move(other), "Uniform") {}
  std::vector<double> low() const { return numbers("low"); }
  std::vector<double> high() const { return numbers("high"); }
};

}  // namespace bellmix
