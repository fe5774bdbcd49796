// FactorNormal and FactorT.

#include <algorithm>
#include <cmath>

#include "bellmix/families.hpp"
#include "bellmix/limits.hpp"
#include "families/elliptical/elliptical_law.hpp"
#include "families/elliptical/laws.hpp"
#include "linalg/low_rank.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

class FactorLaw final : public EllipticalLaw {
 public:
  FactorLaw(const Parameters& parameters, bool has_df)
      : EllipticalLaw(parameters, has_df),
        loadings_(parameter_named(parameters, "loadings").values),
        noise_(finite_vector(parameter_named(parameters, "noise"))),
        rank_(loadings_.size() / loc().size()) {
    const size_t d = loc().size();
    if (rank_ == 0 || parameter_named(parameters, "loadings").shape != std::vector{d, rank_})
      fail("loadings must be a matrix with a row for each of the ", d, " entries of loc");
    if (rank_ > kMaxRank) fail("loadings has ", rank_, " columns, and the limit is ", kMaxRank);
    if (noise_.size() != d) fail("noise must have ", d, " entries, to match loc, but has ", noise_.size());
    for (size_t j = 0; j < d; ++j) {
      if (!(noise_[j] >= 1e-305)) fail("noise must be positive, but its entry ", j, " is ", noise_[j]);
      if (!std::isfinite(FactorLaw::entry(j, j))) fail("loadings must be finite, with squares that are finite too");
      if (FactorLaw::entry(j, j) > 1e15 * noise_[j])
        fail("noise must be over 1e-15 of each variance, or it is lost to rounding, but its entry ", j, " is not");
    }
  }

  std::string_view kind() const override { return has_df() ? "FactorT" : "FactorNormal"; }
  bool is_diagonal() const override { return false; }
  size_t rank() const override { return rank_; }

  Parameters parameters() const override {
    return parameters_around({{"loadings", loadings_, {loc().size(), rank_}}, {"noise", noise_}});
  }

  double scale_along(const std::vector<double>& a) const override {
    std::vector<double> image(rank_, 0.0);
    double length = 0;
    for (size_t j = 0; j < a.size(); ++j) {
      kernels().add_multiple(a[j], row(j), rank_, image.data());
      length = std::hypot(length, a[j] * std::sqrt(noise_[j]));
    }
    return std::accumulate(image.begin(), image.end(), length, [](double x, double y) { return std::hypot(x, y); });
  }

  Distribution marginal(const Columns& columns) const override {
    std::vector<double> loadings;
    for (const size_t j : columns) loadings.insert(loadings.end(), row(j), row(j) + rank_);
    return sibling(picked(loc(), columns), std::move(loadings), picked(noise_, columns), df().value());
  }

  // The given columns tell of the factors, which then have the covariance inverse(M).
  Distribution conditional(const Columns& given, const std::vector<double>& values,
                           const Columns& rest) const override {
    std::vector<double> unroot(triangle(rank_));
    factorise(given, unroot.data());
    std::vector<double> factors(rank_, 0.0);
    for (size_t i = 0; i < given.size(); ++i)
      kernels().add_multiple((values[i] - loc()[given[i]]) / noise_[given[i]], row(given[i]), rank_, factors.data());
    solve_capacity(unroot.data(), rank_, factors.data());
    const auto expected = [&](size_t j) { return loc()[j] + kernels().dot(row(j), factors.data(), rank_); };
    double distance = kernels().dot(factors.data(), factors.data(), rank_);
    for (size_t i = 0; i < given.size(); ++i) distance += square(values[i] - expected(given[i])) / noise_[given[i]];
    const double wider = widening(given.size(), distance);
    for (double& cell : unroot) cell *= std::sqrt(wider);
    std::vector<double> means(rest.size());
    std::vector<double> loadings(rest.size() * rank_);
    std::vector<double> noise(rest.size());
    for (size_t i = 0; i < rest.size(); ++i) {
      means[i] = expected(rest[i]);
      noise[i] = wider * noise_[rest[i]];
      triangle_times_rows(unroot.data(), rank_, row(rest[i]), 1, &loadings[i * rank_]);
    }
    return sibling(means, std::move(loadings), noise, df().value() + real(given.size()));
  }

 private:
  const double* row(size_t j) const { return &loadings_[j * rank_]; }
  double entry(size_t i, size_t j) const override {
    return std::inner_product(row(i), row(i) + rank_, row(j), i == j ? noise_[i] : 0);
  }

  // M of these columns. Returns half its log determinant.
  double factorise(const Columns& columns, double* unroot) const {
    std::vector<double> capacity(2 * triangle(rank_), 0.0);
    for (size_t r = 0; r < rank_; ++r) {
      if (rank_ > 32) checkpoint();
      for (const size_t j : columns)
        kernels().add_multiple(row(j)[r] / noise_[j], row(j), r + 1, &capacity[triangle(r)]);
      capacity[triangle(r) + r] += 1;
    }
    return factorise_capacity(capacity.data(), rank_, &capacity[triangle(rank_)], unroot);
  }

  double log_determinant() const override {
    std::vector<double> unroot(triangle(rank_));
    double sum = 2 * factorise(first_indices(noise_.size()), unroot.data());
    for (const double variance : noise_) sum += std::log(variance);
    return sum;
  }

  void draw_block(Stream stream, size_t first, size_t padded, double* x) const override {
    const size_t d = loc().size();
    const Scratch factors(rank_ * kBlockRows);
    for (size_t j = 0; j < d; ++j)
      kernels().student_draws(stream.branch(j).key(first), padded, 0, std::sqrt(noise_[j]), 0, x + j * kBlockRows);
    for (size_t r = 0; r < rank_; ++r)
      kernels().student_draws(stream.branch(d + 1 + r).key(first), padded, 0, 1, 0, &factors[r * kBlockRows]);
    kernels().linear_scores(factors.data(), rank_, padded, loadings_.data(), std::vector(d, 0.0).data(), d, x);
  }

  Distribution sibling(const std::vector<double>& loc, std::vector<double> loadings, const std::vector<double>& noise,
                       double df) const {
    if (loc.size() == 1)
      return univariate(loc[0], noise[0] + kernels().dot(loadings.data(), loadings.data(), rank_), df);
    if (has_df()) return FactorT(loc, std::move(loadings), noise, df);
    return FactorNormal(loc, std::move(loadings), noise);
  }

  std::vector<double> loadings_;  // a row for each column
  std::vector<double> noise_;
  size_t rank_;
};

Parameter loadings_for(const std::vector<double>& loc, std::vector<double> cells) {
  const size_t rank = loc.empty() ? 0 : divide_up(cells.size(), loc.size());
  return {"loadings", std::move(cells), {loc.size(), rank}};
}

}  // namespace

LawPointer make_factor_normal(const Parameters& parameters) {
  allow_only(parameters, {"loc", "loadings", "noise"});
  return std::make_shared<FactorLaw>(parameters, false);
}

LawPointer make_factor_student(const Parameters& parameters) {
  allow_only(parameters, {"loc", "loadings", "noise", "df"});
  return std::make_shared<FactorLaw>(parameters, true);
}

FactorNormal::FactorNormal(const std::vector<double>& loc, std::vector<double> loadings,
                           const std::vector<double>& noise)
    : Distribution(make_factor_normal({{"loc", loc}, loadings_for(loc, std::move(loadings)), {"noise", noise}})) {}

FactorT::FactorT(const std::vector<double>& loc, std::vector<double> loadings, const std::vector<double>& noise,
                 double df)
    : Distribution(
          make_factor_student({{"loc", loc}, loadings_for(loc, std::move(loadings)), {"noise", noise}, {"df", df}})) {}

}  // namespace bellmix
