#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <vector>

#include "bellmix/bellmix.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

using boost::test_tools::tolerance;

Mixture two_clusters(size_t d) {
  std::vector<double> shape(d * d, 0.4);
  for (size_t j = 0; j < d; ++j) shape[j * d + j] = 1 + real(j) / 4;
  return {{MultivariateT(std::vector(d, 0.0), shape, 5), MultivariateT(std::vector(d, 3.0), shape, 9)}, {0.6, 0.4}};
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_fit_recovers_the_mixture_that_made_the_data) {
  const std::vector<double> cells = two_clusters(2).rvs(40'000, 4);
  const DataView x(cells.data(), 40'000, 2);
  const MixtureFit fit = fit_mixture(x, 2, {.family = "t"});
  BOOST_TEST(fit.converged);
  BOOST_TEST(fit.model.weights()[0] == 0.6, tolerance(0.03));
  BOOST_TEST(MultivariateT(fit.model.components()[0]).df() == 5.0, tolerance(0.15));
  BOOST_TEST(MultivariateT(fit.model.components()[1]).loc()[1] == 3.0, tolerance(0.03));
  double total = 0;
  for (const double log_density : fit.model.logpdf(x)) total += log_density;
  BOOST_TEST(fit.log_likelihood == total, tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(results_may_overwrite_their_input) {
  const std::vector<double> given = Uniform(0, 1).rvs(6000, 0);
  const auto check = [&](size_t rows, size_t columns, size_t results, const auto& call) {
    std::vector<double> expected(results);
    call(DataView(given.data(), rows, columns), expected);
    for (const size_t shift : {0, 1, 700}) {
      std::vector<double> cells = given;
      call(DataView(cells.data(), rows, columns), std::span(cells).subspan(shift, results));
      BOOST_TEST(std::ranges::equal(std::span(cells).subspan(shift, results), expected));
    }
  };
  const Mixture line({Normal(0, 1), StudentT(3, 1)}, {0.5, 0.5});
  const Mixture circle({VonMises(3, 1), WrappedNormal(4, 1)}, {0.5, 0.5});
  for (const Distribution& law : {Distribution(line), line.components()[1], Distribution(circle)}) {
    const Function last = law.turn() ? Function::isf : Function::upper_tail_mean;
    for (std::uint8_t function = 0; Function{function} <= last; ++function) {
      check(2500, 1, 2500, [&](const DataView& x, std::span<double> out) { law.evaluate(Function{function}, x, out); });
    }
  }
  const Mixture table = two_clusters(2);
  check(2500, 2, 2500, [&](const DataView& x, std::span<double> out) { table.evaluate(Function::pdf, x, out); });
  check(2500, 2, 2500, [&](const DataView& x, std::span<double> out) { table.outlier_pvalue(x, out); });
  check(2500, 2, 5000, [&](const DataView& x, std::span<double> out) { table.impute(x, out); });
  check(2500, 1, 5000, [&](const DataView& x, std::span<double> out) { line.responsibilities(x, out); });
  check(2500, 1, 2500, [&](const DataView& x, std::span<double> out) { special::log_bessel_i(x, x, out); });
}

BOOST_AUTO_TEST_CASE(partitions_whose_rows_change_are_refused) {
  for (const size_t change_at : {1, 4}) {
    std::vector<double> values = StudentT(4).rvs(3000, 0);
    size_t asked = 0;
    const Partitions partitions{1, false, [&](const std::string& request) {
                                  if (asked++ >= change_at) values = StudentT(4).rvs(3000, change_at > 1 ? 1 : asked);
                                  return answer(request, {values});
                                }};
    BOOST_CHECK_EXCEPTION(fit_mixture(partitions, 2), std::invalid_argument, [](const auto& error) {
      return std::string(error.what()).find("changed") != std::string::npos;
    });
  }
}

BOOST_AUTO_TEST_CASE(bad_arguments_throw) {
  const std::vector<double> three = {1, 2, 3};
  BOOST_CHECK_THROW(fit_mixture(three, 4), std::invalid_argument);
  BOOST_CHECK_THROW(Normal(0, -1), std::invalid_argument);
  BOOST_CHECK_THROW(MultivariateNormal({0, 0}, {1, 2, 2, 1}), std::invalid_argument);
  BOOST_CHECK_THROW(StudentT(Distribution(Normal())).df(), std::invalid_argument);
  BOOST_CHECK_THROW(two_clusters(2).logpdf(three), std::invalid_argument);
}

}  // namespace bellmix
