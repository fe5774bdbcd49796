#include "bellmix/partitions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "bellmix/runtime.hpp"
#include "fit/entry_points.hpp"
#include "remote/messages.hpp"

namespace bellmix {
namespace {

class RemoteSource final : public Source {
 public:
  RemoteSource(const Partitions& partitions, const FitOptions& options) : partitions_(partitions) {
    if (options.sample_weight || options.labels)
      fail("sample_weight and labels go with each Partition, not in the options");
  }

  size_t columns() const override { return partitions_.columns; }
  bool is_table() const override { return partitions_.is_table; }
  const Observations* rows() const override { return nullptr; }

  Summary summary() const override {
    Summary summary = decode_summary(partitions_.ask(request_for({Question::summary}, nullptr)));
    const Summary::Counts& counts = summary.counts;
    total_weight_ = counts.weighted ? counts.weight_sum * counts.largest_weight : real(counts.usable_rows);
    return summary;
  }

  Offer offer(const SampleRequest& request, const Model* model) const override {
    return decode_offer(partitions_.ask(request_for({.question = Question::offer, .sample = request}, model)));
  }

  void statistics(const Model& model, const PassOptions& options, Statistics& out) const override {
    std::string request =
        request_for({.question = Question::statistics, .removal_costs = options.removal_costs}, &model);
    const std::vector<double> values = decode_statistics(partitions_.ask(request));
    out.resize(model.components(), model.family_sums_size());
    if (values.size() != out.values().size()) fail("the partitions answered for another model");
    std::ranges::copy(values, out.values().begin());
    // A row that no component reaches has no responsibilities, so the total tells nothing then.
    if (out.log_likelihood() > -1e300 && std::isfinite(total_weight_))
      expect_same(out.total_weight(), total_weight_ * weight_scale_, 0);
    if (++passes_ == 1) probe_ = {std::move(request), out.log_likelihood(), out.total_weight()};
    // Changing rows can keep a run from ever ending.
    if (passes_ >= 64 && std::has_single_bit(passes_)) confirm_unchanged();
  }

  void scale_weights(double factor) override { weight_scale_ = factor; }

  // Repeats the first pass.
  void confirm_unchanged() const {
    if (passes_ == 0) return;
    expect_same(decode_statistics(partitions_.ask(probe_.request)).at(0), probe_.log_likelihood, probe_.weight);
  }

 private:
  struct Probe {
    std::string request;
    double log_likelihood = 0;
    double weight = 0;
  };

  // The tolerance passes rows that come in another order, or were computed with other rounding.
  static void expect_same(double now, double before, double size) {
    if (std::abs(now - before) > 1e-9 * (std::abs(before) + size)) {
      fail(
          "the rows of X or their weights changed between passes of the fit, as when they are computed at random or "
          "their files are being written: keep one copy first, with persist() or on disk");
    }
  }

  std::string request_for(Request request, const Model* model) const {
    request.columns = columns();
    request.weight_scale = weight_scale_;
    return encode(request, model);
  }

  mutable double total_weight_ = 0;  // before scaling
  mutable size_t passes_ = 0;
  mutable Probe probe_;
  const Partitions& partitions_;
  double weight_scale_ = 1;
};

template <class Fit>
auto on_steady_rows(const Partitions& x, const FitOptions& options, const Fit& fit) {
  RemoteSource source(x, options);
  auto result = fit(source);
  source.confirm_unchanged();
  return result;
}

}  // namespace

std::string answer(std::string_view request, const Partition& partition) {
  const ThreadScope threads(partition.use_threads ? std::nullopt : std::optional(1));
  std::optional<Model> model;
  const Request asked = decode_request(request, &model);
  if (partition.rows.columns() != asked.columns)
    fail("a partition has ", partition.rows.columns(), " columns, but X has ", asked.columns);
  MemorySource source(Observations(partition.rows, partition.weights, partition.labels), partition.first_row);
  source.scale_weights(asked.weight_scale);
  if (asked.question == Question::summary) return encode(source.summary());
  if (asked.question == Question::offer) return encode(source.offer(asked.sample, model ? &*model : nullptr));
  Statistics statistics;
  source.statistics(model.value(), {.removal_costs = asked.removal_costs}, statistics);
  return encode(statistics.values());
}

std::string combine(std::string_view request, std::span<const std::string> answers) {
  if (answers.empty()) fail("there are no answers to combine");
  const Request asked = decode_request(request, nullptr);
  const auto fold = [&](auto decode, auto merge) {
    auto total = decode(answers[0]);
    for (const std::string& later : answers.subspan(1)) merge(total, decode(later));
    return encode(total);
  };
  if (asked.question == Question::summary)
    return fold(decode_summary, [](Summary& total, const Summary& later) { total.merge(later); });
  if (asked.question == Question::offer) {
    return fold(decode_offer, [&](Offer& total, const Offer& later) { total.merge(later, asked.sample.size); });
  }
  return fold(decode_statistics, [](std::vector<double>& total, const std::vector<double>& later) {
    if (later.size() != total.size()) fail("the partitions answered for different models");
    kernels().add_multiple(1, later.data(), total.size(), total.data());
  });
}

MixtureFit fit_mixture(const Partitions& x, size_t n_components, const FitOptions& options) {
  return on_steady_rows(x, options, [&](Source& source) { return fit_source(source, n_components, options); });
}

DistributionFit fit_distribution(std::string_view kind, const Partitions& x, const Parameters& given,
                                 std::vector<std::string> columns) {
  return on_steady_rows(
      x, {}, [&](Source& source) { return fit_distribution_on_source(kind, source, given, std::move(columns)); });
}

Selection select_mixture(const Partitions& x, const Candidates& candidates, const FitOptions& options) {
  return on_steady_rows(x, options, [&](Source& source) { return select_on_source(source, candidates, options); });
}

}  // namespace bellmix
