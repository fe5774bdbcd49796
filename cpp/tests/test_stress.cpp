// Hostile data, options and files. A fit must be refused before its first step, or end in a finite, valid model.
// BELLMIX_STRESS sets the number of cases, and BELLMIX_STRESS_FROM the first.

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <cstdlib>
#include <future>
#include <numeric>

#include "bellmix/bellmix.hpp"
#include "fit/options.hpp"
#include "fit/translate.hpp"
#include "hostile_fit.hpp"
#include "loader_check.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

size_t setting(const char* name, size_t otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return text != nullptr ? std::stoul(text) : otherwise;
}

// What is wrong with a fit, or nothing.
std::string fault_in(const MixtureFit& fit, const HostileFit& problem) {
  if (!std::isfinite(fit.log_likelihood + fit.bic + fit.aic + fit.icl)) return "a criterion is not finite";
  const std::vector<double> logs = Mixture(from_json(to_json(fit.model))).logpdf(problem.rows());
  double total = 0;
  double size = 0;
  double weight = 0;
  double largest = 0;
  for (size_t i = 0; i < problem.weights.size(); ++i) {
    if (!std::isnan(logs[i])) largest = std::max(largest, problem.weights[i]);
  }
  for (size_t i = 0; i < logs.size(); ++i) {
    const double own = problem.weights.empty() ? 1 : problem.weights[i] / largest;
    // A probability within rounding of 1 is 1, which rules out a row of that little weight.
    if (own == 0 || std::isnan(logs[i]) || (own < 1e-14 && problem.options.family == "bernoulli")) continue;
    total += own * logs[i];
    size += own * (1 + std::abs(logs[i]));
    weight += own;
  }
  // At the floor, a location is only as exact as the deviation around it.
  const bool degenerate = !fit.collapsed.empty() || !fit.redundant_columns.empty() || problem.is_at_rounding;
  if (!std::isfinite(total)) return "a row has no finite density";
  // A labelled row adds only its own component's part.
  if (!degenerate && !problem.options.labels &&
      std::abs(total / weight - fit.log_likelihood / fit.n_samples) > 1e-5 * size / weight) {
    return "the model scores " + std::to_string(total / weight) + " a row, not " +
           std::to_string(fit.log_likelihood / fit.n_samples);
  }
  for (size_t i = 1; i < fit.history.size() && !degenerate && !problem.options.reg_covar && fit.shrunk.empty(); ++i) {
    if (fit.history[i] < fit.history[i - 1] - 1e-7 * size / weight * fit.n_samples) return "the history falls";
  }
  return "";
}

bool is_refused_at_once(const HostileFit& problem) {
  try {
    check_request(problem.options, problem.rows().columns(), problem.components);
    MemorySource source(Observations(problem.rows(), problem.options.sample_weight, problem.options.labels));
    problem_for(Dataset(source, source.is_table(), {}, problem.options.weight_type), problem.components,
                problem.options);
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
}

// The one limit that only a finished fit can show.
bool is_stated_limit(const std::exception& error) {
  return dynamic_cast<const std::invalid_argument*>(&error) != nullptr &&
         std::string_view(error.what()).find("has a variance outside the range of float64") != std::string_view::npos;
}

}  // namespace

BOOST_AUTO_TEST_CASE(hostile_fits_end_well) {
  const size_t first = setting("BELLMIX_STRESS_FROM", 0);
  const size_t count = setting("BELLMIX_STRESS", 400);
  size_t fitted = 0;
  for (size_t seed = first; seed < first + count; ++seed) {
    const HostileFit problem(seed);
    if (is_refused_at_once(problem)) continue;
    ++fitted;
    std::string fault;
    try {
      fault = fault_in(fit_mixture(problem.rows(), problem.components, problem.options), problem);
    } catch (const std::exception& error) {
      if (!is_stated_limit(error)) fault = error.what();
    }
    BOOST_TEST(fault.empty(), "case " << seed << " (" << problem.describe() << "): " << fault);
  }
  BOOST_TEST(fitted >= count * 3 / 5);
}

BOOST_AUTO_TEST_CASE(damaged_files_load_or_are_refused) {
  const Product part({{{0, 2}, MultivariateT({1, 2}, {2, 0.5, 0.5, 1}, 4)}, {{1}, VonMises(3, 1)}});
  const std::array sources = {
      to_json(Mixture({part, Uniform({0, 0, 0}, {9, 2 * kPi, 9})}, {0.75, 0.25}).with_columns({"a", "b", "c"})),
      to_json(Mixture({WrappedNormal(1, 2), ProjectedNormal({1, 2}, {1, 1})}, {0.5, 0.5})),
      to_json(Product({{{0, 1}, VonMisesFisher({1, 0}, 2)}, {{2}, Bernoulli(0.5)}, {{3}, StudentT(3)}})),
      to_json(FactorT({1, 2, 3}, {1, 0.5, 2, -1, 0, 3}, {1, 2, 0.5}, 4))};
  const std::array<std::string, 12> words = {"-",       "0", "1e308", "1e-320", "e9",   "e-200",
                                             "\"inf\"", "[", "]",     "[]",     "null", "\xff"};
  size_t loaded = 0;
  for (size_t seed = 0; seed < 10 * setting("BELLMIX_STRESS", 400); ++seed) {
    Stream stream(seed);
    std::string text = sources[seed % sources.size()];
    for (size_t edits = 1 + stream.below(2); edits > 0; --edits) {
      const size_t at = std::min(text.find_first_of("0123456789[\"", stream.below(text.size())), text.size());
      text.replace(at + stream.below(2) * (at < text.size() ? 1 : 0), stream.below(4),
                   words[stream.below(words.size())]);
    }
    loaded += loads_and_works(text) ? 1 : 0;
  }
  BOOST_TEST(loaded > 0U);
}

BOOST_AUTO_TEST_CASE(threads_share_one_model) {
  const auto make = [] { return Mixture({VonMises(400, 1), WrappedNormal(4, 0.3)}, {0.5, 0.5}); };
  const Mixture shared = make();
  const auto work = [](const Mixture& model) {
    return fit_mixture(model.rvs(20'000, 0), 2, {.family = "von_mises"}).log_likelihood + model.ppf(0.3);
  };
  std::vector<std::future<double>> results(6);
  for (std::future<double>& result : results) result = std::async(std::launch::async, work, shared);
  const double expected = work(make());
  for (std::future<double>& result : results) BOOST_TEST(result.get() == expected);
}

}  // namespace bellmix
