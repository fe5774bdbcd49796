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
  ChunkPass(const Model& model, const Observations& rows, const PassOptions& options, double* sums)
      : model_(model),
        rows_(rows),
        options_(options),
        sums_(sums),
        memory_((model.components() + 2) * kBlockRows + model.joint().scratch_size()) {}

  void add_block(size_t first, size_t count) {
    const size_t components = model_.components();
    double* joint = memory_.data() + 2 * kBlockRows;
    double* scratch = joint + components * kBlockRows;
    const double* weights = rows_.load_weights(first, count, memory_.data());
    Block block(rows_, first, count, rows_.is_weighted() ? weights : nullptr);
    block.expect_sums();
    block.plan_fetch(prefetch_block(rows_.values(), first + count, 2 * components + 1));
    model_.joint().evaluate(block, scratch, joint);
    if (rows_.is_weighted()) prefetch_block(*rows_[Channel::weights], first + count, 1).step();
    if (block.may_have_empty_rows()) {
      block.weights_without_empty_rows(weights, &memory_[kBlockRows]);
      weights = &memory_[kBlockRows];
    }
    if (options_.guide) options_.guide(first, count, joint);
    double* totals = sums_ + Statistics::kHeader;
    if (options_.removal_costs) {
      kernels().removal_costs(joint, components, block.padded(), weights, totals + components);
    }
    if (model_.specification().is_labelled && !options_.guide) keep_to_labels(first, count, joint);
    block.fetch_ahead();
    const BlockLikelihood likelihood =
        kernels().normalise(joint, components, block.padded(), weights, kCutoff, totals, nullptr);
    sums_[0] += likelihood.log_likelihood;
    sums_[1] += likelihood.log_certainty;
    model_.accumulate(block, scratch, joint, totals + 2 * components);
  }

 private:
  // A row without weight may have any label.
  void keep_to_labels(size_t first, size_t count, double* joint) const {
    for (size_t i = 0; i < count; ++i) {
      const std::optional<size_t> label = rows_.label(first + i);
      if (!label || *label >= model_.components()) continue;
      const double own = joint[*label * kBlockRows + i];
      for (size_t k = 0; k < model_.components(); ++k) joint[k * kBlockRows + i] = -kInf;
      joint[*label * kBlockRows + i] = own;
    }
  }

  const Model& model_;
  const Observations& rows_;
  const PassOptions& options_;
  double* sums_;
  Scratch memory_;
};

}  // namespace

void gather_statistics(const Model& model, const Observations& rows, const PassOptions& options,
                       Statistics& statistics) {
  statistics.resize(model.components(), model.family_sums_size());
  const size_t n = rows.size();
  const double cycles = model.joint().cycles_per_row();
  const size_t chunk = pass_chunk_rows(n, cycles);
  parallel_sum(divide_up(n, chunk), cycles * real(n), statistics.values(), [&](size_t index, double* sums) {
    ChunkPass pass(model, rows, options, sums);
    const size_t end = std::min(n, (index + 1) * chunk);
    for (size_t first = index * chunk; first < end; first += kBlockRows) {
      pass.add_block(first, std::min(kBlockRows, end - first));
    }
  });
  model.finish_sums(statistics.values().data() + Statistics::kHeader + 2 * model.components());
}

}  // namespace bellmix
