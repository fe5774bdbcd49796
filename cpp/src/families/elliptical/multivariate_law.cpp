// MultivariateNormal and MultivariateT.

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "families/elliptical/elliptical_law.hpp"
#include "families/elliptical/laws.hpp"
#include "linalg/matrix.hpp"
#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

const char* matrix_name(bool has_df) { return has_df ? "shape" : "cov"; }

class MultivariateLaw final : public EllipticalLaw {
 public:
  MultivariateLaw(const Parameters& parameters, bool has_df)
      : EllipticalLaw(parameters, has_df), shape_(parameter_named(parameters, matrix_name(has_df)), loc().size()) {}

  std::string_view kind() const override { return has_df() ? "MultivariateT" : "MultivariateNormal"; }
  bool is_diagonal() const override { return shape_.is_diagonal(); }
  double scale_along(const std::vector<double>& a) const override { return shape_.deviation_along(a); }

  Parameters parameters() const override {
    Parameters matrix;
    matrix.push_back(shape_.as_parameter(matrix_name(has_df())));
    return parameters_around(std::move(matrix));
  }

  Distribution marginal(const Columns& columns) const override {
    if (shape_.is_diagonal()) return sibling(picked(loc(), columns), picked(shape_.cells(), columns), df().value());
    return sibling(picked(loc(), columns), values_of(Matrix(shape()(columns, columns))), df().value());
  }

  // The Schur complement. t gains a degree of freedom for each given column, and widens with their distance.
  Distribution conditional(const Columns& given, const std::vector<double>& values,
                           const Columns& rest) const override {
    Vector offset = as_vector(values.data(), values.size()) - as_vector(loc().data(), loc().size())(given);
    Vector means = as_vector(loc().data(), loc().size())(rest);
    Matrix left;
    if (shape_.is_diagonal()) {
      offset = offset.cwiseQuotient(as_vector(shape_.factor().data(), loc().size())(given));
      left = as_vector(shape_.cells().data(), loc().size())(rest);
    } else {
      // With the given columns first, the factor's last rows hold the regression, and then the factor of what is left.
      Columns order = given;
      order.insert(order.end(), rest.begin(), rest.end());
      const std::vector<double> factor = cholesky_factor(values_of(Matrix(shape()(order, order))), order.size());
      if (factor.empty()) fail("the given columns determine others to rounding, which leaves those no spread");
      std::vector<double> left_factor;
      for (size_t i = 0; i < order.size(); ++i) {
        const double* row = &factor[triangle(i)];
        const double explained = kernels().dot(row, offset.data(), std::min(i, given.size()));
        if (i < given.size()) {
          offset[index_of(i)] = (offset[index_of(i)] - explained) / row[i];
        } else {
          means[index_of(i - given.size())] += explained;
          left_factor.insert(left_factor.end(), row + given.size(), row + i + 1);
        }
      }
      left = as_matrix(outer_square(left_factor.data(), rest.size()).data(), rest.size(), rest.size());
    }
    left *= widening(given.size(), offset.squaredNorm());
    return sibling(values_of(means), values_of(left), df().value() + real(given.size()));
  }

 private:
  Eigen::Map<const Matrix> shape() const { return as_matrix(shape_.cells().data(), loc().size(), loc().size()); }

  Distribution sibling(const std::vector<double>& loc, std::vector<double> shape, double df) const {
    if (loc.size() == 1) return univariate(loc[0], shape[0], df);
    if (has_df()) return MultivariateT(loc, std::move(shape), df);
    return MultivariateNormal(loc, std::move(shape));
  }

  double entry(size_t i, size_t j) const override { return shape_(i, j); }
  double log_determinant() const override { return shape_.log_determinant(); }

  void draw_block(Stream stream, size_t first, size_t padded, double* x) const override {
    const size_t d = loc().size();
    const Scratch scratch(shape_.is_diagonal() ? 0 : d * (kBlockRows + kRowMultiple + 1));
    double* z = shape_.is_diagonal() ? x : scratch.data();
    for (size_t j = 0; j < d; ++j) {
      const double scale = shape_.is_diagonal() ? shape_.factor()[j] : 1;
      kernels().student_draws(stream.branch(j).key(first), padded, 0, scale, 0, z + j * kBlockRows);
    }
    if (z == x) return;
    double* origin = z + d * (kBlockRows + kRowMultiple);
    std::fill_n(origin, d, 0.0);
    kernels().transform(z, d, padded, origin, shape_.factor().data(), x, z + d * kBlockRows);
  }

  ScaleMatrix shape_;
};

// After "loc". A list in braces would copy the matrix.
Parameters with_matrix(Parameters parameters, const char* name, std::vector<double> cells) {
  parameters.push_back(square_or_diagonal(name, std::move(cells), parameters[0].values.size()));
  return parameters;
}

}  // namespace

LawPointer make_multivariate_normal(const Parameters& parameters) {
  allow_only(parameters, {"loc", "cov"});
  return std::make_shared<MultivariateLaw>(parameters, false);
}

LawPointer make_multivariate_student(const Parameters& parameters) {
  allow_only(parameters, {"loc", "shape", "df"});
  return std::make_shared<MultivariateLaw>(parameters, true);
}

MultivariateNormal::MultivariateNormal(const std::vector<double>& loc, std::vector<double> cov)
    : Distribution(make_multivariate_normal(with_matrix({{"loc", loc}}, "cov", std::move(cov)))) {}

MultivariateT::MultivariateT(const std::vector<double>& loc, std::vector<double> shape, double df)
    : Distribution(make_multivariate_student(with_matrix({{"loc", loc}, {"df", df}}, "shape", std::move(shape)))) {}

std::vector<double> MultivariateNormal::precision() const {
  return ScaleMatrix(parameters()[1], dimension()).inverse();
}
std::vector<double> MultivariateNormal::whitener() const {
  return ScaleMatrix(parameters()[1], dimension()).whitener();
}
std::vector<double> MultivariateT::precision() const { return ScaleMatrix(parameters()[1], dimension()).inverse(); }

}  // namespace bellmix
