#include "models/mixture_law.hpp"

#include <algorithm>
#include <numeric>

#include "em/scoring.hpp"
#include "models/scorer.hpp"

namespace bellmix {

MixtureLaw::MixtureLaw(std::vector<Distribution> components, std::vector<double> weights)
    : Law(components[0].law().space()),
      components_(std::move(components)),
      weights_(std::move(weights)),
      cumulative_weights_(weights_.size()) {
  std::partial_sum(weights_.begin(), weights_.end(), cumulative_weights_.begin());
  const double total = cumulative_weights_.back();
  for (double& cumulative : cumulative_weights_) cumulative /= total;
}

void MixtureLaw::log_density(const double* x, size_t n, double* out) const {
  if (space().multivariate) return Law::log_density(x, n, out);
  score_rows(scorer_of(*this), DataView::sequence(x, n), {.log_density = out});
  // A point mass is scored as the largest finite number.
  std::replace_if(out, out + n, [](double log_density) { return log_density > 1e308; }, kInf);
}

void MixtureLaw::draw(Stream stream, size_t n, double* out) const {
  std::vector<std::int64_t> labels(n);
  draw(stream, n, out, labels.data());
}

// Each component draws its share in one run, and the rows are then dealt out by label.
void MixtureLaw::draw(Stream stream, size_t n, double* out, std::int64_t* labels) const {
  const size_t d = space().dimension;
  const Scratch draws(n * d);
  kernels().uniform_draws(stream.key(), n, draws.data());
  std::vector<size_t> next(components_.size() + 1, 0);
  for (size_t i = 0; i < n; ++i) {
    // A binary search without branches, which random labels would defeat.
    size_t label = 0;
    for (size_t length = components_.size(); length > 1; length -= length / 2) {
      label += cumulative_weights_[label + length / 2 - 1] <= draws[i] ? length / 2 : 0;
    }
    labels[i] = static_cast<std::int64_t>(label);
    ++next[label + 1];
  }
  for (size_t k = 0; k < components_.size(); ++k) {
    if (next[k + 1] > 0) components_[k].law().draw(stream.branch(k), next[k + 1], &draws[next[k] * d]);
    next[k + 1] += next[k];
  }
  for (size_t i = 0; i < n; ++i) {
    const double* row = &draws[next[static_cast<size_t>(labels[i])]++ * d];
    if (d == 1) {
      out[i] = *row;
    } else {
      std::copy_n(row, d, out + i * d);
    }
  }
}

}  // namespace bellmix
