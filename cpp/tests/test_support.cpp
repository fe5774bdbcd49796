#include <boost/test/unit_test.hpp>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "bellmix/runtime.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"

namespace bellmix {

BOOST_AUTO_TEST_CASE(a_parallel_sum_has_the_bits_of_the_serial_one) {
  const auto term = [](size_t chunk, size_t i) { return std::sin(real(chunk * 7 + i)) * std::exp(real(chunk % 30)); };
  for (const size_t size : {3, 100'000}) {
    std::vector<double> expected(size, 0.0);
    for (size_t chunk = 0; chunk < 90; ++chunk) {
      for (size_t i = 0; i < size; i += 997) expected[i] += term(chunk, i);
    }
    std::vector<double> total(size, 1.0);
    parallel_sum(90, kInf, total, [&](size_t chunk, double* sums) {
      for (size_t i = 0; i < size; i += 997) sums[i] += term(chunk, i);
    });
    BOOST_TEST((total == expected));
  }
}

BOOST_AUTO_TEST_CASE(an_exception_in_a_task_reaches_the_caller) {
  std::vector<double> total(100'000);
  const auto fail_once = [](size_t chunk, double* /*sums*/) {
    if (chunk == 5) throw std::range_error("five");
  };
  BOOST_CHECK_THROW(parallel_sum(500, kInf, total, fail_once), std::range_error);
}

}  // namespace bellmix
