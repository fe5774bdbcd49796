#include "fit/blur.hpp"

#include <algorithm>

#include "search/policy.hpp"

namespace bellmix {
namespace {

struct BlurEffect {
  double cost = 0;     // in log-likelihood
  double largest = 0;  // ratio of a blur to a deviation
};

BlurEffect effect_of_blur(const Model& model, const Statistics& statistics) {
  BlurEffect effect;
  for (size_t g = 0; g < model.specification().groups.size(); ++g) {
    const Family& family = *model.terms()[g].part;
    for (size_t k = 0; k < family.components(); ++k) {
      if (statistics.totals()[k] < family.rows_needed()) continue;
      const std::vector<double> deviations = family.deviations(model.raw_sums(statistics, g), k);
      for (size_t j = 0; j < deviations.size(); ++j) {
        const double blur = family.group().profiles[j].ties.blur;
        const double ratio = blur > 0 ? blur / deviations[j] : 0;
        effect.cost += statistics.totals()[k] * square(ratio) / 2;
        effect.largest = std::max(effect.largest, ratio);
      }
    }
  }
  return effect;
}

}  // namespace

bool is_clear_of_ties(const Model& model, const Statistics& statistics) {
  return effect_of_blur(model, statistics).largest < policy::finish::kClearOfBlur;
}

bool blur_may_mislead(const Model& scored, const Statistics& statistics) {
  const BlurEffect effect = effect_of_blur(scored, statistics);
  const double overlap = -statistics.log_certainty() / statistics.total_weight();
  return effect.largest < policy::finish::kClearOfBlur && effect.cost * overlap > policy::finish::kHarmlessBias;
}

}  // namespace bellmix
