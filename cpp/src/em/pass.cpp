#include "em/pass.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Smaller log-responsibilities are flushed to zero, so that no product with one is subnormal, and slow.
constexpr double kCutoff = -300;

class ChunkPass {
 public:
  ChunkPass(const Model& model, const PassOptions& options, double* sums)
      : model_(model),
        options_(options),
        sums_(sums),
        memory_((model.components() + 2) * kBlockRows + model.joint().scratch_size()) {}

  // `active` is as for Block::keep_to.
  void add_block(const Observations& rows, size_t first, size_t count, std::span<const size_t> active = {}) {
    const size_t all = model_.components();
    const size_t components = active.empty() ? all : active.size();
    double* joint = memory_.data() + 2 * kBlockRows;
    double* scratch = joint + all * kBlockRows;
    const double* weights = rows.load_weights(first, count, memory_.data());
    Block block(rows, first, count, rows.is_weighted() ? weights : nullptr);
    block.keep_to(active);
    block.expect_sums();
    block.plan_fetch(prefetch_block(rows.values(), first + count, 2 * components + 1));
    model_.joint().evaluate(block, scratch, joint);
    if (rows.is_weighted()) prefetch_block(*rows[Channel::weights], first + count, 1).step();
    if (block.may_have_empty_rows()) {
      block.weights_without_empty_rows(weights, &memory_[kBlockRows]);
      weights = &memory_[kBlockRows];
    }
    if (options_.guide) options_.guide(first, count, joint);
    double* totals = sums_ + Statistics::kHeader;
    if (options_.removal_costs) kernels().removal_costs(joint, all, block.padded(), weights, totals + all);
    if (model_.specification().is_labelled && !options_.guide) keep_to_labels(rows, first, count, joint);
    block.fetch_ahead();
    slot_totals_.assign(active.size(), 0.0);
    const BlockLikelihood likelihood = kernels().normalise(joint, components, block.padded(), weights, kCutoff,
                                                           active.empty() ? totals : slot_totals_.data(), nullptr);
    for (size_t slot = 0; slot < active.size(); ++slot) totals[active[slot]] += slot_totals_[slot];
    sums_[0] += likelihood.log_likelihood;
    sums_[1] += likelihood.log_certainty;
    if (options_.needs_sums) model_.accumulate(block, scratch, joint, totals + 2 * all);
  }

 private:
  // A row without weight may have any label.
  void keep_to_labels(const Observations& rows, size_t first, size_t count, double* joint) const {
    for (size_t i = 0; i < count; ++i) {
      const std::optional<size_t> label = rows.label(first + i);
      if (!label || *label >= model_.components()) continue;
      const double own = joint[*label * kBlockRows + i];
      for (size_t k = 0; k < model_.components(); ++k) joint[k * kBlockRows + i] = -kInf;
      joint[*label * kBlockRows + i] = own;
    }
  }

  const Model& model_;
  const PassOptions& options_;
  double* sums_;
  Scratch memory_;
  std::vector<double> slot_totals_;
};

void sum_in_order(const Model& model, const Observations& rows, const PassOptions& options, std::span<double> total) {
  const size_t n = rows.size();
  const double cycles = model.joint().cycles_per_row();
  const size_t chunk = pass_chunk_rows(n, cycles);
  parallel_sum(divide_up(n, chunk), cycles * real(n), total, [&](size_t index, double* sums) {
    ChunkPass pass(model, options, sums);
    const size_t end = std::min(n, (index + 1) * chunk);
    for (size_t first = index * chunk; first < end; first += kBlockRows)
      pass.add_block(rows, first, std::min(kBlockRows, end - first));
  });
}

void sum_regrouped(const Model& model, const Screen& screen, const Observations& rows, const PassOptions& options,
                   std::span<double> total) {
  std::vector<double> later(rows.size() > Regrouping::kMostRows ? total.size() : 0);
  for (size_t first = 0; first < rows.size(); first += Regrouping::kMostRows) {
    const Observations part = rows.slice(first, std::min(Regrouping::kMostRows, rows.size() - first));
    const Regrouping order(screen, part, model.components());
    const double cycles = model.joint().cycles_per_row() * real(part.size()) / 4;
    parallel_sum(order.chunks(), cycles, first == 0 ? total : later, [&](size_t chunk, double* sums) {
      ChunkPass pass(model, options, sums);
      order.for_each_block(chunk, [&](const Observations& copy, auto /*indices*/, auto active) {
        pass.add_block(copy, 0, copy.size(), active);
      });
    });
    if (first > 0) kernels().add_multiple(1, later.data(), total.size(), total.data());
  }
}

}  // namespace

void gather_statistics(const Model& model, const Observations& rows, const PassOptions& options,
                       Statistics& statistics) {
  statistics.resize(model.components(), model.family_sums_size());
  const bool needs_all = options.guide || options.removal_costs || model.specification().is_labelled;
  if (const auto screen = needs_all ? nullptr : model.joint().screen(rows.size(), options.needs_sums)) {
    sum_regrouped(model, *screen, rows, options, statistics.values());
  } else {
    sum_in_order(model, rows, options, statistics.values());
  }
  model.finish_sums(statistics.values().data() + Statistics::kHeader + 2 * model.components());
}

}  // namespace bellmix
