#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "bellmix/special.hpp"
#include "kernels/kernels.hpp"
#include "special/bessel.hpp"
#include "special/gamma.hpp"
#include "support/numbers.hpp"

namespace bellmix {

using boost::test_tools::tolerance;

BOOST_AUTO_TEST_CASE(bessel_functions_match_boost) {
  for (const double dim : {2.0, 3.0, 9.0, 40.0}) {
    for (const double kappa : {1e-4, 0.3, 2.0, 9.0, 16.0, 29.0, 31.0, 600.0}) {
      const double below = boost::math::cyl_bessel_i(dim / 2 - 1, kappa);
      const double ratio = boost::math::cyl_bessel_i(dim / 2, kappa) / below;
      BOOST_TEST(special::bessel_ratio(kappa, dim) == ratio, tolerance(4e-15));
      BOOST_TEST(std::exp(special::log_bessel_i(dim / 2 - 1, kappa)) == below, tolerance(3e-13));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_complement_inverts_to_full_accuracy) {
  for (const double dim : {2.0, 3.0, 768.0}) {
    for (int power = -30; power <= 30; ++power) {
      const double kappa = 1.7 * std::pow(10.0, power);
      const BesselRatio length = mean_resultant(kappa, dim);
      const double order = dim / 2;
      double found = 0;
      kernels().bessel_ratio_inverse(&length.ratio, &length.complement, 1, {&order}, &found);
      BOOST_TEST(found == kappa, tolerance(1e-14));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_t_constant_and_its_derivatives_match_gamma_functions) {
  for (const size_t d : {1, 2, 5}) {
    for (const double df : {0.1, 1.0, 4.5, 31.0, 33.0, 200.0}) {
      const double a = df / 2;
      const double b = a + real(d) / 2;
      const double by_df = (boost::math::digamma(b) - boost::math::digamma(a) - real(d) / df) / 2;
      const double by_df2 = (boost::math::trigamma(b) - boost::math::trigamma(a)) / 4 + real(d) / (2 * df * df);
      const TailConstant found = student_constant(1 / df, d);
      BOOST_TEST(std::abs(found.value - (log_gamma(b) - log_gamma(a) - real(d) / 2 * std::log(a))) < 2e-13);
      BOOST_TEST(std::abs(found.slope + df * df * by_df) < 1e-9);
      BOOST_TEST(std::abs(found.curvature - df * df * df * (2 * by_df + df * by_df2)) < 1e-6);
    }
  }
}

}  // namespace bellmix
