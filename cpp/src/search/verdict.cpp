// When an Explorer may end before its budget is spent.

#include <algorithm>

#include "search/explorer.hpp"

namespace bellmix {

using namespace policy;  // NOLINT(google-build-using-namespace)

// An optimum is improved by splitting one component and giving up another. If every split gains little beside what any
// component would lose, only a wholly different partition could be better, which crisp clusters or agreeing starts rule
// out. If no split gains more than chance does, the model already describes the rows.
Verdict Explorer::judge(const Budget& allowed) {
  using namespace verdict;  // NOLINT(google-build-using-namespace)
  if (!allowed.may_conclude || !can_repair() || !finalists_[0].is_sound() || problem_.specification().holds_for_one())
    return Verdict::open;
  // Loadings and common axes have optima of their own, which only fresh starts find.
  const FormDescriptor* form = problem_.specification().groups[0]->form;
  if (form != nullptr && (form->traits.low_rank || form->traits.code.ends_with("VE")) &&
      cost_ < kPatientShare * allowed.most_cost)
    return Verdict::open;
  const auto [gain, loss, chance] = examined_repairs().findings();
  const Optimum& best = finalists_[0];
  const double rows_each = sample().total_weight() / real(problem_.components());
  const double supply = rows_each / best.model.terms()[0].part->rows_needed();
  const bool is_rich = supply >= 1;
  const bool agree = hits_ >= std::max(kAgreeingStarts, starts_ / 2);
  const bool is_crisp =
      supply >= kCredibleRows && best.overlap < (agree && supply > finish::kGrown ? kAgreedOverlap : kCrispOverlap);
  const bool all_needed =
      loss > std::max(std::min(chance, gain / kOutOfReach), is_crisp ? kLeastCrispLoss : kLeastLoss);
  const bool is_out_of_reach = all_needed && gain - chance < kOutOfReach * loss;
  const Verdict sure = loss > kFirmLoss ? Verdict::firm : Verdict::likely;
  const bool has_worked = cost_ >= (is_rich ? kLeastCost : kLeastCostOnFewRows);
  const bool is_scored = problem_.specification().objective() == Objective::score;
  if (is_out_of_reach && is_crisp && (sure == Verdict::firm || (is_scored && (is_rich || has_worked)))) return sure;
  if (!is_scored || !has_worked) return Verdict::open;
  if (is_out_of_reach && (allowed.is_vouched || agree || cost_ > kPatientShare * allowed.most_cost)) return sure;
  if (!all_needed && starts_ < allowed.least_starts) return Verdict::open;  // the later ones seek spikes
  const size_t rounds = all_needed ? kQuietRounds : kQuietRoundsWithSpare;
  return is_rich && quiet_rounds_ >= rounds ? (is_out_of_reach ? sure : Verdict::quiet) : Verdict::open;
}

// Once starts agree and no split gains, runs would only trade one flat optimum for another. Other cuts may still find a
// spike, and the verdict follows them.
bool Explorer::wants_only_cuts(const Budget& allowed) const {
  return allowed.may_conclude && problem_.specification().objective() == Objective::score && repairs_ &&
         quiet_rounds_ > 0 && quiet_rounds_ < verdict::kQuietRoundsWithSpare && cost_ < allowed.most_cost &&
         (allowed.is_vouched || (starts_ >= 2 * kWave && hits_ >= verdict::kAgreeingStarts));
}

}  // namespace bellmix
