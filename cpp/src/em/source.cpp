#include "em/source.hpp"

#include "contracts/scoring.hpp"

namespace bellmix {

Offer MemorySource::offer(const SampleRequest& request, const Model* model) const {
  if (model == nullptr) return offer_rows(rows_, first_row_, request, {});
  const auto score = [model](const Observations& rows, double* out) {
    score_rows(model->joint(), rows, {.log_density = out});
  };
  return offer_rows(rows_, first_row_, request, {score, model->joint().cycles_per_row()});
}

}  // namespace bellmix
