#pragma once

// Log-densities, responsibilities and labels of rows, for a Joint of either kind.

#include <atomic>
#include <cmath>
#include <cstdint>
#include <span>

#include "contracts/joint.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// Each result is optional. Responsibilities are row-major.
struct Scores {
  double* log_density = nullptr;
  double* responsibilities = nullptr;
  std::int64_t* labels = nullptr;
  std::atomic<bool>* unreached = nullptr;  // set if a row has zero density under every component
};

// Turns one block's joint log-densities into its part of `scores`.
void write_scores(const Block& block, size_t first, std::span<const double> log_weights, double* joint, Scores scores);

// The same for a block of regrouped rows, without responsibilities.
void write_regrouped_scores(const Block& block, size_t first, std::span<const std::uint32_t> rows,
                            std::span<const double> log_weights, double* joint, Scores scores);

template <class Part>
void score_regrouped_rows(const Joint<Part>& model, const Screen& screen, const Observations& rows, Scores scores) {
  for (size_t first = 0; first < rows.size(); first += Regrouping::kMostRows) {
    const Observations part(rows.values().slice(first, std::min(Regrouping::kMostRows, rows.size() - first)));
    const Regrouping order(screen, part, model.components());
    parallel_for(order.chunks(), model.cycles_per_row() * real(part.size()) / 4, [&](size_t chunk) {
      const Scratch memory(model.components() * kBlockRows + model.scratch_size());
      order.for_each_block(chunk, [&](const Observations& copy, auto indices, auto active) {
        Block block(copy, 0, copy.size());
        block.keep_to(active);
        model.evaluate(block, memory.data() + model.components() * kBlockRows, memory.data());
        write_regrouped_scores(block, first, indices, model.log_weights(), memory.data(), scores);
      });
    });
  }
}

// Responsibilities keep their digits however small they are, so they take every component.
template <class Part>
void score_rows(const Joint<Part>& model, const Observations& rows, Scores scores) {
  const DataView& x = rows.values();
  if (const auto screen = scores.responsibilities == nullptr ? model.screen(x.rows(), false) : nullptr)
    return score_regrouped_rows(model, *screen, rows, scores);
  const size_t chunk = chunk_rows(x.rows(), model.cycles_per_row()) * (x.rows() > 200'000 ? 8 : 1);
  parallel_for(divide_up(x.rows(), chunk), model.cycles_per_row() * real(x.rows()), [&](size_t index) {
    const Scratch memory(model.components() * kBlockRows + model.scratch_size());
    const size_t end = std::min(x.rows(), (index + 1) * chunk);
    for (size_t first = index * chunk; first < end; first += kBlockRows) {
      Block block(rows, first, std::min(kBlockRows, end - first));
      block.plan_fetch(prefetch_block(x, first + kBlockRows, model.components()));
      model.evaluate(block, memory.data() + model.components() * kBlockRows, memory.data());
      write_scores(block, first, model.log_weights(), memory.data(), scores);
    }
  });
}

template <class Part>
void score_rows(const Joint<Part>& model, const DataView& x, Scores scores) {
  score_rows(model, Observations(x), scores);
}

}  // namespace bellmix
