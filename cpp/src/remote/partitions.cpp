#include "bellmix/partitions.hpp"

#include <algorithm>

#include "fit/entry_points.hpp"
#include "remote/messages.hpp"
#include "support/parallel.hpp"

namespace bellmix {
namespace {

class RemoteSource final : public Source {
 public:
  RemoteSource(const Partitions& partitions, const FitOptions& options) : partitions_(partitions) {
    if (options.sample_weight) fail("sample_weight goes with each Partition, not in the options");
  }

  size_t columns() const override { return partitions_.columns; }
  bool is_table() const override { return partitions_.is_table; }
  bool is_local() const override { return false; }
  Summary summary() const override { return decode_summary(ask({Question::summary}, nullptr)); }

  Offer offer(const SampleRequest& request, const Model* model) const override {
    return decode_offer(ask({.question = Question::offer, .sample = request}, model));
  }

  void statistics(const Model& model, const PassOptions& options, Statistics& out) const override {
    const std::vector<double> values =
        decode_statistics(ask({.question = Question::statistics, .removal_costs = options.removal_costs}, &model));
    out.resize(model.components(), model.family_sums_size());
    if (values.size() != out.values().size()) fail("the partitions answered for another model");
    std::ranges::copy(values, out.values().begin());
  }

  void scale_weights(double factor) override { weight_scale_ = factor; }

 private:
  std::string ask(Request request, const Model* model) const {
    request.columns = columns();
    request.weight_scale = weight_scale_;
    return partitions_.ask(encode(request, model));
  }

  const Partitions& partitions_;
  double weight_scale_ = 1;
};

}  // namespace

std::string answer(std::string_view request, const Partition& partition) {
  const SerialScope serial(!partition.use_threads);
  std::optional<Model> model;
  const Request asked = decode_request(request, &model);
  if (partition.rows.columns() != asked.columns)
    fail("a partition has ", partition.rows.columns(), " columns, but X has ", asked.columns);
  const MemorySource source({partition.rows, partition.weights, asked.weight_scale}, partition.first_row);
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
    return fold(decode_offer,
                [&](Offer& total, const Offer& later) { total.merge(later, asked.sample.size, asked.columns); });
  }
  return fold(decode_statistics, [](std::vector<double>& total, const std::vector<double>& later) {
    if (later.size() != total.size()) fail("the partitions answered for different models");
    kernels().add_multiple(1, later.data(), total.size(), total.data());
  });
}

MixtureFit fit_mixture(const Partitions& x, size_t n_components, const FitOptions& options) {
  RemoteSource source(x, options);
  return fit_source(source, n_components, options);
}

Selection select_mixture(const Partitions& x, const Candidates& candidates, const FitOptions& options) {
  RemoteSource source(x, options);
  return select_on_source(source, candidates, options);
}

}  // namespace bellmix
