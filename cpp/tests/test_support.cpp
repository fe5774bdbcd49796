#include <atomic>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <stdexcept>
#include <thread>
#include <vector>

#include "bellmix/runtime.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"
#include "support/team.hpp"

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

BOOST_AUTO_TEST_CASE(idle_threads_join_nested_loops_without_changing_them) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    std::vector<double> totals(3);
    const auto sum_up = [&](size_t outer) {
      for (size_t round = 0; round < 1 + 20 * outer; ++round) {
        parallel_sum(50, kInf, std::span(totals).subspan(outer, 1), [&](size_t chunk, double* sum) {
          if (repeat % 2 == 1 && round == 30 && chunk == 40) throw std::range_error("late");
          *sum += real(chunk);
        });
      }
    };
    if (repeat % 2 == 1) {
      BOOST_CHECK_THROW(parallel_for(3, kInf, sum_up), std::range_error);
    } else {
      parallel_for(3, kInf, sum_up);
      BOOST_TEST((totals == std::vector(3, 1225.0)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_caller_that_has_run_out_of_work_still_sees_an_interrupt) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> started = 0;
  const InterruptScope scope([] { throw std::range_error("interrupted"); });
  const auto task = [&](size_t /*index*/) {
    ++started;
    if (std::this_thread::get_id() == caller && thread_count() > 1) return wait_until([&] { return started == 2; });
    wait_until([] { return false; });
  };
  BOOST_CHECK_THROW(parallel_for(2, kInf, task), std::range_error);
}

BOOST_AUTO_TEST_CASE(an_exception_in_a_task_reaches_the_caller) {
  std::vector<double> total(100'000);
  const auto fail_once = [](size_t chunk, double* /*sums*/) {
    if (chunk == 5) throw std::range_error("five");
  };
  BOOST_CHECK_THROW(parallel_sum(500, kInf, total, fail_once), std::range_error);
}

}  // namespace bellmix
