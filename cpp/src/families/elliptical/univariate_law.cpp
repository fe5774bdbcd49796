// Normal and StudentT. The Gaussian is t with infinite df.

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "families/elliptical/laws.hpp"
#include "special/gamma.hpp"
#include "special/student_shape.hpp"
#include "support/arguments.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

double sign_of(Side side) { return side == Side::upper ? 1 : -1; }

class StudentLaw final : public Law {
 public:
  StudentLaw(const Parameters& parameters, bool has_df)
      : Law(Space{}),
        has_df_(has_df),
        df_(has_df ? positive_number(parameter_named(parameters, "df")) : kInf),
        shape_(student_shape(df_, finite_number(parameter_named(parameters, "loc")),
                             finite_positive_number(parameter_named(parameters, "scale")))),
        log_peak_(shape_.log_peak - std::log(shape_.scale)) {}

  std::string_view kind() const override { return has_df_ ? "StudentT" : "Normal"; }
  std::optional<double> df() const override { return df_; }

  Parameters parameters() const override {
    if (has_df_) return {{"df", df_}, {"loc", shape_.loc}, {"scale", shape_.scale}};
    return {{"loc", shape_.loc}, {"scale", shape_.scale}};
  }

  void log_density(const double* x, size_t n, double* out) const override {
    kernels().student_log_density(x, n, shape_.loc, shape_.scale, shape_.eta, log_peak_, out);
  }

  void draw(Stream stream, size_t n, double* out) const override {
    kernels().student_draws(stream.key(), n, shape_.loc, shape_.scale, shape_.eta, out);
  }

  void tail(Side side, const double* x, size_t n, double* out) const override {
    kernels().student_tail(shape_, sign_of(side), false, x, n, out);
  }

  void log_tail(Side side, const double* x, size_t n, double* out) const override {
    kernels().student_tail(shape_, sign_of(side), true, x, n, out);
  }

  void quantile(Side side, const double* p, size_t n, double* out) const override {
    kernels().student_quantile(shape_, sign_of(side), p, n, out);
  }

  // At unit scale, the tail beyond z has first moment (1 + z^2 / df) f(z) df / (df - 1).
  void shortfall(Side side, const double* x, size_t n, double* out) const override {
    if (df_ <= 1) return void(std::fill_n(out, n, kInf));
    const Scratch moment(n);
    const double eta = shape_.eta;
    kernels().student_log_density(x, n, shape_.loc, shape_.scale, eta, 0, moment.data());
    for (size_t i = 0; i < n; ++i) moment[i] = shape_.log_peak + moment[i] * ((1 - eta) / (1 + eta));
    kernels().exp(moment.data(), n, moment.data());
    tail(side, x, n, out);
    for (size_t i = 0; i < n; ++i) {
      out[i] = shape_.scale * moment[i] / (1 - eta) - sign_of(side) * (x[i] - shape_.loc) * out[i];
    }
  }

  std::vector<double> mean() const override { return {df_ > 1 ? shape_.loc : kNaN}; }
  std::vector<double> covariance() const override { return variances(); }
  std::vector<double> variances() const override { return {square(shape_.scale) * variance_inflation(df_)}; }
  std::vector<double> deviations() const override { return {shape_.scale * std::sqrt(variance_inflation(df_))}; }
  std::vector<double> mode() const override { return {shape_.loc}; }
  double entropy() const override { return mean_log_kernel_drop(shape_.eta, 1) - log_peak_; }

 private:
  bool has_df_;
  double df_;
  StudentShape shape_;
  double log_peak_;
};

}  // namespace

LawPointer make_normal(const Parameters& parameters) {
  allow_only(parameters, {"loc", "scale"});
  return std::make_shared<StudentLaw>(parameters, false);
}

LawPointer make_student(const Parameters& parameters) {
  allow_only(parameters, {"df", "loc", "scale"});
  return std::make_shared<StudentLaw>(parameters, true);
}

StudentT StudentT::from_gamma(double loc, double a, double b) {
  return StudentT(2 * finite_positive_number({"a", a}), loc,
                  std::sqrt(finite_positive_number({"b", b})) / std::sqrt(a));
}

}  // namespace bellmix
