// The promises of the public headers.

#include <boost/test/unit_test.hpp>
#include <span>
#include <type_traits>
#include <vector>

#include "bellmix/bellmix.hpp"

namespace bellmix {

using Values = std::vector<double>;

static_assert(std::is_convertible_v<Values&, DataView> && std::is_convertible_v<std::span<double>, DataView>);
static_assert(!std::is_constructible_v<DataView, Values> && !std::is_constructible_v<DataView, const Values>);
static_assert(!std::is_assignable_v<std::optional<DataView>&, Values>);
static_assert(std::is_convertible_v<Values, DataArgument>);
static_assert(!std::is_base_of_v<std::invalid_argument, NumericalError>);

namespace {

Values overlapping() { return Mixture({Normal(0, 1), Normal(2, 1)}, {0.6, 0.4}).rvs(30'000, 0); }

}  // namespace

BOOST_AUTO_TEST_CASE(a_result_says_why_it_stopped) {
  const Mixture init({Normal(-1, 2), Normal(1, 2)}, {0.5, 0.5});
  BOOST_TEST(to_string(fit_mixture(overlapping(), 2, {.init = init}).stop_reason) == "converged");
  const MixtureFit cut = fit_mixture(overlapping(), 2, {.init = init, .max_iter = 3});
  BOOST_TEST((cut.stop_reason == StopReason::max_iter && !cut.converged));

  const auto stop_at_three = [](const Progress& progress) {
    return progress.iteration < 3 ? Next::proceed : Next::stop;
  };
  const MixtureFit stopped = fit_mixture(overlapping(), 2, {.init = init, .progress = stop_at_three});
  BOOST_TEST((stopped.stop_reason == StopReason::callback && !stopped.converged));
  BOOST_TEST(to_json(stopped.model) == to_json(cut.model));

  size_t calls = 0;
  const MixtureFit watched =
      fit_mixture(overlapping(), 2, {.init = init, .progress = [&](const Progress&) { ++calls; }});
  BOOST_TEST(calls == watched.n_iter());
}

BOOST_AUTO_TEST_CASE(threads_can_be_set_for_one_call) {
  const BuildInfo before = build_info();
  for (const int threads : {1, 3}) {
    int seen = 0;
    const MixtureFit fit = fit_mixture(
        overlapping(), 2, {.progress = [&](const Progress&) { seen = build_info().threads; }, .threads = threads});
    BOOST_TEST(seen == (before.openmp ? threads : 1));
    BOOST_TEST(fit.log_likelihood == fit_mixture(overlapping(), 2).log_likelihood);
  }
  BOOST_TEST(build_info().threads == before.threads);
  BOOST_CHECK_THROW(ThreadScope(0), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_numerical_failure_is_not_a_bad_argument) {
  BOOST_CHECK_THROW(fit_mixture(overlapping(), 1, {.init = Mixture({Normal(1e155, 1e155)}, {1})}), NumericalError);
}

BOOST_AUTO_TEST_CASE(the_version_is_that_of_the_headers) {
  BOOST_TEST(build_info().version == std::to_string(BELLMIX_VERSION_MAJOR) + "." +
                                         std::to_string(BELLMIX_VERSION_MINOR) + "." +
                                         std::to_string(BELLMIX_VERSION_PATCH));
}

BOOST_AUTO_TEST_CASE(parameters_are_counted_without_a_fit) {
  BOOST_TEST(count_parameters(4, 3) == 44U);
  BOOST_TEST(count_parameters(4, 3, {.family = "t", .covariance_type = CovarianceType::tied, .tied_df = true}) == 25U);
  BOOST_TEST(count_parameters(2, 3, {.family = "von_mises"}) == 14U);
}

}  // namespace bellmix
