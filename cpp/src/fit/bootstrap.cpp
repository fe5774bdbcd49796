#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <optional>

#include "bellmix/fit.hpp"
#include "bellmix/runtime.hpp"
#include "distributions/calls.hpp"
#include "fit/options.hpp"
#include "fit/translate.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

// A resample that cannot be fitted, such as one that misses every value of a column, is drawn again.
constexpr size_t kMostDraws = 1000;

// A Stream as Boost's distributions take it.
struct Bits {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return stream.next(); }
  Stream stream;
};

// A multinomial draw of as many copies as there were, as a chain of binomial ones.
std::vector<double> resampled_counts(const DataView& counts, Bits bits) {
  double mass = 0;
  for (size_t i = 0; i < counts.rows(); ++i) mass += counts(i);
  auto left = static_cast<std::int64_t>(mass);
  std::vector<double> drawn(counts.rows(), 0.0);
  for (size_t i = 0; i < counts.rows() && left > 0; ++i) {
    if (counts(i) == 0) continue;
    const std::int64_t copies =
        counts(i) < mass ? boost::random::binomial_distribution<std::int64_t>(left, counts(i) / mass)(bits) : left;
    drawn[i] = static_cast<double>(copies);
    left -= copies;
    mass -= counts(i);
  }
  return drawn;
}

std::vector<double> resampled_rows(size_t rows, const std::optional<DataView>& weights, Stream stream) {
  std::vector<size_t> weighty;
  for (size_t i = 0; weights && i < rows; ++i) {
    if ((*weights)(i) > 0) weighty.push_back(i);
  }
  std::vector<double> drawn(rows, 0.0);
  const size_t count = weights ? weighty.size() : rows;
  for (size_t draw = 0; draw < count; ++draw) {
    const size_t row = weights ? weighty[stream.below(count)] : stream.below(count);
    drawn[row] += weights ? (*weights)(row) : 1;
  }
  return drawn;
}

}  // namespace

std::vector<MixtureFit> bootstrap(const Mixture& model, const DataArgument& x, size_t count,
                                  const FitOptions& options) {
  const ThreadScope threads(options.threads);
  check_columns(model, x);
  const size_t components = model.weights().size() - (options.background ? 1 : 0);
  FitOptions refit = options;
  refit.init = model;
  refit.progress = nullptr;
  check_request(refit, x.columns(), components);
  MemorySource source(Observations(x, options.sample_weight, options.labels));
  const Dataset data(source, x.is_table(), options.columns, options.weight_type);
  problem_for(data, components, refit);  // refuses what no resample is to blame for
  data.weights().require_certain("resampling depends");
  const bool are_counts = options.sample_weight && data.weights().are_copies && data.n_samples() < 0x1p53;

  std::vector<std::optional<MixtureFit>> slots(count);
  // Large data keep the threads busy within one fit, and would need a copy of the weights for each.
  parallel_for(count, x.rows() * x.columns() < 200'000 ? kInf : 0, [&](size_t index) {
    Stream stream = Stream(options.seed).branch(index);
    for (size_t draws = 1; !slots[index]; stream = stream.branch(draws++)) {
      const std::vector<double> weights = are_counts ? resampled_counts(options.sample_weight.value(), {stream})
                                                     : resampled_rows(x.rows(), options.sample_weight, stream);
      FitOptions own = refit;
      own.sample_weight = weights;
      own.weight_type =
          are_counts || !options.sample_weight ? WeightType::counts : options.weight_type.value_or(WeightType::survey);
      try {
        slots[index] = fit_mixture(x, components, own);
      } catch (const std::invalid_argument& error) {
        if (draws == kMostDraws)
          fail("X is too sparse to resample: ", draws, " resamples in a row could not be fitted. In the last, ",
               error.what());
      }
    }
  });
  std::vector<MixtureFit> fits;
  fits.reserve(count);
  for (std::optional<MixtureFit>& slot : slots) fits.push_back(std::move(slot.value()));
  return fits;
}

}  // namespace bellmix
