#pragma once

/// The distributions. Each class can also be made from a Distribution of its kind, to read the parameters:
///
///     double df = StudentT(fit.model.components()[0]).df();
///
/// Matrices are row-major. A vector of length d in place of a d x d matrix is its diagonal.

#include <utility>
#include <vector>

#include "bellmix/distribution.hpp"

namespace bellmix {

/// The Gaussian, with standard deviation `scale`.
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
  double df() const { return number("df"); }
  double loc() const { return number("loc"); }
  double scale() const { return number("scale"); }
};

/// The multivariate Gaussian. `cov` must be symmetric and positive definite.
class MultivariateNormal : public Distribution {
 public:
  MultivariateNormal(const std::vector<double>& loc, std::vector<double> cov);
  explicit MultivariateNormal(Distribution other) : Distribution(std::move(other), "MultivariateNormal") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> cov() const { return matrix("cov"); }
};

/// The multivariate t. `shape` is the scale matrix: the covariance is df / (df - 2) times it.
class MultivariateT : public Distribution {
 public:
  MultivariateT(const std::vector<double>& loc, std::vector<double> shape, double df);
  explicit MultivariateT(Distribution other) : Distribution(std::move(other), "MultivariateT") {}
  std::vector<double> loc() const { return numbers("loc"); }
  std::vector<double> shape() const { return matrix("shape"); }
  double df() const { return number("df"); }
};

/// The von Mises law: density proportional to exp(kappa cos(2 pi (x - loc) / period)), per unit of x.
/// kappa runs from 0, the uniform law, to infinity, a point.
class VonMises : public Distribution {
 public:
  explicit VonMises(double kappa, double loc = 0, const Circle& circle = {});
  explicit VonMises(Distribution other) : Distribution(std::move(other), "VonMises") {}
  double kappa() const { return number("kappa"); }
  double loc() const { return number("loc"); }
};

}  // namespace bellmix
