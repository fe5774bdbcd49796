// Normal and StudentT. The Gaussian is t with infinite df.

#include <cmath>

#include "families/arguments.hpp"
#include "families/registry.hpp"
#include "special/gamma.hpp"

namespace bellmix {
namespace {

class StudentLaw final : public Law {
 public:
  StudentLaw(const Parameters& parameters, bool has_df)
      : Law(Space{}),
        has_df_(has_df),
        df_(has_df ? positive_number(parameter_named(parameters, "df")) : kInf),
        loc_(finite_number(parameter_named(parameters, "loc"))),
        scale_(finite_positive_number(parameter_named(parameters, "scale"))),
        log_peak_(student_constant(1 / df_, 1).value - kLogTwoPi / 2 - std::log(scale_)) {}

  std::string_view kind() const override { return has_df_ ? "StudentT" : "Normal"; }
  std::string_view family() const override { return has_df_ ? "t" : "gaussian"; }

  Parameters parameters() const override {
    if (has_df_) return {{"df", df_}, {"loc", loc_}, {"scale", scale_}};
    return {{"loc", loc_}, {"scale", scale_}};
  }

  void log_density(const double* x, size_t n, double* out) const override {
    kernels().student_log_density(x, n, loc_, scale_, 1 / df_, log_peak_, out);
  }

  void draw(Stream stream, size_t n, double* out) const override {
    kernels().student_draws(stream.key(), n, loc_, scale_, 1 / df_, out);
  }

 private:
  bool has_df_;
  double df_;
  double loc_;
  double scale_;
  double log_peak_;
};

LawPointer make_normal(const Parameters& parameters) {
  allow_only(parameters, {"loc", "scale"});
  return std::make_shared<StudentLaw>(parameters, false);
}

LawPointer make_student(const Parameters& parameters) {
  allow_only(parameters, {"df", "loc", "scale"});
  return std::make_shared<StudentLaw>(parameters, true);
}

}  // namespace

extern constexpr KindEntry kNormal{"Normal", "gaussian", false, make_normal};
extern constexpr KindEntry kStudentT{"StudentT", "t", false, make_student};

}  // namespace bellmix
