#include "em/dataset.hpp"

#include <algorithm>
#include <cmath>

#include "contracts/scoring.hpp"
#include "support/errors.hpp"

namespace bellmix {

Dataset::Dataset(Source& source, bool is_table, std::vector<std::string> names, std::optional<WeightType> weight_type)
    : Overview(source.summary(), is_table, std::move(names)), source_(source) {
  const auto scale_weights = [&] {
    if (!counts().weighted) return;
    const double scale = evidence() / counts().weight_sum / counts().largest_weight;
    if (!std::isfinite(scale)) fail("sample_weight is too small for float64: rescale it");
    source.scale_weights(counts().whole_weights && std::abs(scale - 1) < 1e-12 ? 1 : scale);
  };
  scale_weights();
  set_glance(sample(std::max<size_t>(1024, 2 * width() + 64), 0), weight_type);
  scale_weights();
}

Sample Dataset::drawn(SampleRequest request, const Model* model) const {
  if (request.size < usable_rows()) request.labelled_importance = labelled_importance();
  Sample found(source_.offer(request, model), request);
  found.scale_to(evidence() * real(found.size()) / real(usable_rows()));
  return found;
}

// A fifth more rows than are wanted pass it on average, unless some are heavy enough to pass for certain.
double Dataset::least_priority(size_t size) const {
  const double priority = evidence() / (1.2 * real(size));
  const double heaviest = counts().weighted ? evidence() / counts().weight_sum : 1;
  return priority > heaviest ? priority : 0;
}

// Few labelled rows decide which component is which, so they may fill a third of a sample.
double Dataset::labelled_importance() const {
  return counts().labelled_rows > 0 ? std::max(real(usable_rows()) / real(2 * counts().labelled_rows), 1.0) : 1;
}

Sample Dataset::sample(size_t size, std::uint64_t seed) const {
  const bool are_alike = counts().usable_rows == counts().rows && labelled_importance() == 1;
  const bool stratified = !counts().weighted && (are_alike || counts().rows <= size);
  const SampleRequest request{size, counts().rows, seed, stratified, stratified ? 0 : least_priority(size)};
  return drawn(request, nullptr);
}

Sample Dataset::sample_surprises(size_t size, std::uint64_t seed, const Model& model, const Sample& plain) const {
  std::vector<double> log_density(plain.size());
  score_rows(model.joint(), plain.unweighted(), {.log_density = log_density.data()});
  const auto quantile = [&](double p) {
    const auto at = log_density.begin() + static_cast<std::ptrdiff_t>(p * real(log_density.size()));
    std::ranges::nth_element(log_density, at);
    return *at;
  };
  const double typical = quantile(0.5);
  const double deviation = std::max(typical - quantile(0.16), 0.5);
  const SampleRequest request{size, counts().rows, seed, false, least_priority(size), typical, deviation};
  return drawn(request, &model);
}

}  // namespace bellmix
