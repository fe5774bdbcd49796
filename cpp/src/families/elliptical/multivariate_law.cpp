// MultivariateNormal and MultivariateT.

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "families/elliptical/laws.hpp"
#include "linalg/matrix.hpp"
#include "linalg/scale_matrix.hpp"
#include "linalg/triangles.hpp"
#include "special/gamma.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

const char* matrix_name(bool has_df) { return has_df ? "shape" : "cov"; }

class MultivariateLaw final : public Law {
 public:
  MultivariateLaw(const Parameters& parameters, bool has_df)
      : Law({finite_vector(parameter_named(parameters, "loc")).size(), true}),
        has_df_(has_df),
        df_(has_df ? positive_number(parameter_named(parameters, "df")) : kInf),
        loc_(parameter_named(parameters, "loc").values),
        shape_(parameter_named(parameters, matrix_name(has_df)), loc_.size()) {}

  std::string_view kind() const override { return has_df_ ? "MultivariateT" : "MultivariateNormal"; }
  std::optional<double> df() const override { return df_; }
  bool is_diagonal() const override { return shape_.is_diagonal(); }

  Parameters parameters() const override {
    Parameters all = {{"loc", loc_}, shape_.as_parameter(matrix_name(has_df_))};
    if (has_df_) all.emplace_back("df", df_);
    return all;
  }

  // loc + L z / sqrt(u), with z standard Gaussian and u ~ Gamma(df / 2, rate df / 2).
  void draw(Stream stream, size_t n, double* out) const override {
    const size_t d = loc_.size();
    const Scratch scratch((2 * d + 1) * kBlockRows + d * kRowMultiple);
    double* z = scratch.data();
    double* x = shape_.is_diagonal() ? z : z + d * kBlockRows;
    double* stretch = z + 2 * d * kBlockRows;
    const std::vector<double> origin(d, 0.0);
    for (size_t first = 0; first < n; first += kBlockRows) {
      if (d > 100) checkpoint();
      const size_t rows = std::min(kBlockRows, n - first);
      const size_t padded = round_up(rows, kRowMultiple);
      for (size_t j = 0; j < d; ++j) {
        const double scale = shape_.is_diagonal() ? shape_.factor()[j] : 1;
        kernels().student_draws(stream.branch(j).key(first), padded, 0, scale, 0, z + j * kBlockRows);
      }
      if (x != z) kernels().transform(z, d, padded, origin.data(), shape_.factor().data(), x, stretch + kBlockRows);
      draw_stretches(stream.branch(d).key(first), rows, stretch);
      for (size_t j = 0; j < d; ++j) {
        for (size_t i = 0; i < rows; ++i) x[j * kBlockRows + i] = loc_[j] + x[j * kBlockRows + i] * stretch[i];
      }
      kernels().scatter(x, d, rows, out + first * d);
    }
  }

  std::vector<double> mean() const override { return df_ > 1 ? loc_ : std::vector(loc_.size(), kNaN); }

  // Where the variances diverge, a cross moment has infinite parts of both signs, and so does not exist.
  std::vector<double> covariance() const override {
    const size_t d = loc_.size();
    std::vector<double> matrix(d * d);
    for (size_t i = 0; i < d; ++i) {
      for (size_t j = 0; j < d; ++j)
        matrix[i * d + j] = i == j || df_ > 2 ? shape_(i, j) * variance_inflation(df_) : kNaN;
    }
    return matrix;
  }

  std::vector<double> variances() const override {
    std::vector<double> each(loc_.size());
    for (size_t j = 0; j < each.size(); ++j) each[j] = shape_(j, j) * variance_inflation(df_);
    return each;
  }

  std::vector<double> deviations() const override {
    std::vector<double> each(loc_.size());
    for (size_t j = 0; j < each.size(); ++j) each[j] = std::sqrt(shape_(j, j)) * std::sqrt(variance_inflation(df_));
    return each;
  }

  std::vector<double> mode() const override { return loc_; }

  double entropy() const override {
    const size_t d = loc_.size();
    const double log_peak = student_constant(1 / df_, d).value - real(d) * kLogTwoPi / 2 - shape_.log_determinant() / 2;
    return mean_log_kernel_drop(1 / df_, d) - log_peak;
  }

  Distribution marginal(const Columns& columns) const override {
    if (shape_.is_diagonal()) return sibling(picked(loc_, columns), picked(shape_.cells(), columns), df_);
    return sibling(picked(loc_, columns), values_of(Matrix(shape()(columns, columns))), df_);
  }

  // The Schur complement. t gains a degree of freedom for each given column, and widens with their distance.
  Distribution conditional(const Columns& given, const std::vector<double>& values,
                           const Columns& rest) const override {
    Vector offset = as_vector(values.data(), values.size()) - as_vector(loc_.data(), loc_.size())(given);
    Vector loc = as_vector(loc_.data(), loc_.size())(rest);
    Matrix left;
    if (shape_.is_diagonal()) {
      offset = offset.cwiseQuotient(as_vector(shape_.factor().data(), loc_.size())(given));
      left = as_vector(shape_.cells().data(), loc_.size())(rest);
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
          loc[index_of(i - given.size())] += explained;
          left_factor.insert(left_factor.end(), row + given.size(), row + i + 1);
        }
      }
      left = as_matrix(outer_square(left_factor.data(), rest.size()).data(), rest.size(), rest.size());
    }
    if (df_ < kInf) left *= (df_ + offset.squaredNorm()) / (df_ + real(given.size()));
    return sibling(values_of(loc), values_of(left), df_ + real(given.size()));
  }

 private:
  Eigen::Map<const Matrix> shape() const { return as_matrix(shape_.cells().data(), loc_.size(), loc_.size()); }

  Distribution sibling(const std::vector<double>& loc, std::vector<double> shape, double df) const {
    if (loc.size() == 1 && has_df_) return StudentT(df, loc[0], std::sqrt(shape[0]));
    if (loc.size() == 1) return Normal(loc[0], std::sqrt(shape[0]));
    if (has_df_) return MultivariateT(loc, std::move(shape), df);
    return MultivariateNormal(loc, std::move(shape));
  }

  void draw_stretches(std::uint64_t key, size_t n, double* out) const {
    std::fill_n(out, n, 1.0);
    if (df_ > 1e40) return;
    kernels().log_gamma_draws(key, n, df_ / 2, out);
    const double log_rate = std::log(df_ / 2);
    for (size_t i = 0; i < n; ++i) out[i] = (log_rate - out[i]) / 2;
    kernels().exp(out, n, out);
  }

  bool has_df_;
  double df_;
  std::vector<double> loc_;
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
