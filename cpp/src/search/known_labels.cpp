#include "search/known_labels.hpp"

#include <algorithm>

#include "contracts/scoring.hpp"

namespace bellmix {
namespace {

Sample labelled_part(const Sample& sample) {
  const Observations all = sample.unweighted();
  std::vector<size_t> rows;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (all.label(i)) rows.push_back(i);
  }
  return sample.subset(rows, std::vector(rows.size(), 1.0));
}

// Entry (c, k) is the summed responsibility of component k for the rows that are labelled c.
std::vector<double> agreement(const Model& model, const Sample& labelled) {
  const size_t all = model.components();
  const Observations rows = labelled.unweighted();
  std::vector<double> table(all * all, 0.0);
  std::vector<double> shares(kBlockRows * all);
  for (size_t first = 0; first < rows.size(); first += kBlockRows) {
    const size_t count = std::min(kBlockRows, rows.size() - first);
    score_rows(model.joint(), rows.slice(first, count), {.responsibilities = shares.data()});
    for (size_t i = 0; i < count; ++i) {
      kernels().add_multiple(labelled.weights()[first + i], &shares[i * all], all,
                             &table[rows.label(first + i).value() * all]);
    }
  }
  return table;
}

}  // namespace

Model start_from_labels(Model start, const Sample& sample) {
  Sample part = labelled_part(sample);
  if (part.size() == 0) return start;
  const Arena known(std::move(part));
  const Observations rows = known.sample.unweighted();
  std::vector<int> labels(rows.size());
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = static_cast<int>(rows.label(i).value());
  const size_t components = start.specification().components;
  return impose_partition(std::move(start), known, labels, components);
}

// Swaps pairs while that raises the agreement.
Model matched_to_labels(Model model, const Sample& sample) {
  const Specification& specification = model.specification();
  if (!specification.is_labelled || specification.holds_for_one()) return model;
  const std::vector<double> table = agreement(model, labelled_part(sample));
  std::vector<size_t> order = first_indices(specification.components);
  const auto agrees = [&](size_t label, size_t place) { return table[label * model.components() + order[place]]; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t a = 1; a < order.size(); ++a) {
      if (a % 256 == 0) checkpoint();
      for (size_t b = 0; b < a; ++b) {
        if (!(agrees(a, b) + agrees(b, a) > (agrees(a, a) + agrees(b, b)) * (1 + 1e-9))) continue;
        std::swap(order[a], order[b]);
        changed = true;
      }
    }
  }
  return std::ranges::is_sorted(order) ? model : model.reordered(order);
}

}  // namespace bellmix
