#include "contracts/scoring.hpp"

#include <algorithm>
#include <array>

namespace bellmix {

void write_scores(const Block& block, size_t first, std::span<const double> log_weights, double* joint, Scores scores) {
  const size_t components = log_weights.size();
  alignas(64) std::array<double, kBlockRows> column;
  const auto note_unreached = [&](double mark) {
    if (scores.unreached != nullptr && std::count(column.begin(), column.begin() + block.rows(), mark) > 0)
      *scores.unreached = true;
  };
  // A row that is missing, or beyond the reach of every component, leaves the weights as they were.
  if (scores.labels != nullptr) {
    kernels().largest(joint, components, block.padded(), column.data());
    note_unreached(-1);
    const std::int64_t heaviest = std::ranges::max_element(log_weights) - log_weights.begin();
    for (size_t i = 0; i < block.rows(); ++i) {
      scores.labels[first + i] = column[i] < 0 || block.is_empty(i) ? heaviest : static_cast<std::int64_t>(column[i]);
    }
  }
  if (scores.log_density == nullptr && scores.responsibilities == nullptr) return;
  kernels().normalise(joint, components, block.padded(), nullptr, -700, nullptr, column.data());
  for (size_t i = 0; block.may_have_empty_rows() && i < block.rows(); ++i) {
    if (block.is_empty(i)) column[i] = kNaN;
  }
  note_unreached(-kInf);
  if (scores.log_density != nullptr) std::copy_n(column.begin(), block.rows(), scores.log_density + first);
  if (scores.responsibilities == nullptr) return;
  double* out = scores.responsibilities + first * components;
  kernels().scatter(joint, components, block.rows(), out);
  for (size_t i = 0; i < block.rows(); ++i) {
    if (!(column[i] > -kInf)) kernels().exp(log_weights.data(), components, out + i * components);
  }
}

void write_regrouped_scores(const Block& block, size_t first, std::span<const std::uint32_t> rows,
                            std::span<const double> log_weights, double* joint, Scores scores) {
  std::array<double, kBlockRows> densities;
  std::array<std::int64_t, kBlockRows> slots;
  const std::span<const size_t> active = block.active();
  // The weights serve only rows that no component reaches, and a block with one of those has all components.
  write_scores(block, 0, active.empty() ? log_weights : log_weights.first(active.size()), joint,
               {scores.log_density != nullptr ? densities.data() : nullptr, nullptr,
                scores.labels != nullptr ? slots.data() : nullptr, scores.unreached});
  for (size_t i = 0; i < rows.size(); ++i) {
    if (scores.log_density != nullptr) scores.log_density[first + rows[i]] = densities[i];
    if (scores.labels == nullptr) continue;
    scores.labels[first + rows[i]] =
        active.empty() ? slots[i] : static_cast<std::int64_t>(active[static_cast<size_t>(slots[i])]);
  }
}

}  // namespace bellmix
