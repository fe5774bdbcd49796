#include "search/repair.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "contracts/scoring.hpp"

namespace bellmix {

using namespace policy::repairs;  // NOLINT(google-build-using-namespace)

Repairs::Repairs(const Problem& problem, const Arena& arena, const Embedding& points, Optimum optimum, Stream stream)
    : problem_(problem),
      arena_(arena),
      points_(points),
      optimum_(std::move(optimum)),
      stream_(stream),
      count_(problem.components()),
      members_(count_),
      overlaps_(count_ * count_, 0.0) {
  survey();
}

void Repairs::survey() {
  const Model& model = optimum_.model;
  const size_t all = model.components();
  const Sample& sample = arena_.sample;
  const size_t piece = std::min(std::max((size_t{1} << 18) / all, 8 * kBlockRows), sample.size());
  std::vector<double> shares(piece * all);
  for (size_t first = 0; first < sample.size(); first += piece) {
    const size_t rows = std::min(piece, sample.size() - first);
    score_rows(model.joint(), sample.unweighted().slice(first, rows), {.responsibilities = shares.data()});
    for (size_t i = 0; i < rows; ++i) {
      const double* row = &shares[i * all];
      const auto best = static_cast<size_t>(std::max_element(row, row + count_) - row);
      for (size_t k = 0; k < count_; ++k) {
        if (row[k] > kLeastResponsibility) members_[k].push_back({first + i, row[k]});
        overlaps_[best * count_ + k] += row[k];
      }
    }
  }
  Statistics statistics;
  arena_.weighted.statistics(model, {.removal_costs = true}, statistics);
  const std::vector<double> weights = model.weights();
  for (size_t k = 0; k < count_; ++k) {
    // The other components inherit its weight.
    const double cost =
        statistics.removal_costs()[k] + statistics.total_weight() * std::log1p(-std::min(weights[k], 0.999));
    removal_costs_.push_back(std::ranges::binary_search(optimum_.collapsed, k) ? 0 : std::max(cost, 0.0));
  }
  cost_ += policy::budget::kPassesToSurvey * model.search_cost() * real(sample.size());
}

Repairs::Refit Repairs::refit(std::vector<size_t> parents, size_t children, size_t style, Stream stream) const {
  Refit result{std::move(parents)};
  std::vector<Member> members;
  for (const size_t k : result.parents) {
    const auto middle = members.insert(members.end(), members_[k].begin(), members_[k].end());
    std::ranges::inplace_merge(members, middle, {}, &Member::row);
  }
  std::vector<size_t> rows;
  std::vector<double> shares;
  rows.reserve(members.size());
  shares.reserve(members.size());
  for (const Member& member : members) {
    if (rows.empty() || rows.back() != member.row) {
      rows.push_back(member.row);
      shares.push_back(0);
    }
    shares.back() += member.responsibility;
  }
  if (rows.size() < 2 * children) return result;
  const Arena local(arena_.sample.subset(rows, shares));
  const auto inheriting = [&](size_t count) {
    Model model(problem_.specification().with_components(count));
    model.copy_shared(optimum_.model);
    for (size_t k = 0; k < count; ++k)
      model.copy_component(k, optimum_.model, result.parents[k % result.parents.size()]);
    model.prepare();
    return model;
  };
  Ascent before(inheriting(result.parents.size()), local.weighted, false);
  before.step();

  const Cut cut = kCuts.at(style % kCuts.size());
  const Embedding points(points_, rows, local.sample.weights(), cut.whiten);
  const std::vector<int> labels = partition(points, children, cut.seeding, stream);
  Ascent after(impose_partition(inheriting(children), local, labels, children), local.weighted,
               problem_.runs.accelerate);
  Optimum found = run_trial(after, local.evidence, {kLocalIterations, kLocalPrecision});
  result.cost = real(after.passes() + policy::budget::kPassesToRefit) *
                (step_cost(after.model(), rows.size()) + policy::budget::kLocalPassOverhead);
  if (!found.is_sound()) return result;
  result.gain = found.value() - before.evaluation().value();
  result.children = std::move(found.model);
  return result;
}

size_t Repairs::draw_neighbour(const std::vector<size_t>& of, Stream& stream) const {
  size_t best = count_;
  double highest = -1;
  for (size_t k = 0; k < count_; ++k) {
    if (std::ranges::find(of, k) != of.end()) continue;
    double overlap = 1e-9;
    for (const size_t own : of) overlap += overlaps_[own * count_ + k] + overlaps_[k * count_ + own];
    // The largest of these is a draw in proportion to the overlap.
    if (const double key = overlap / -std::log(stream.uniform()); key > highest) {
      highest = key;
      best = k;
    }
  }
  return best;
}

// Each component is split in two ways, and refitted once with its neighbours.
void Repairs::plan_round() {
  const size_t round = rounds_++;
  refits_.assign(3 * count_, Refit{});
  const double cycles = 30 * optimum_.model.search_cost() * real(arena_.sample.size());
  parallel_for(refits_.size(), cycles, [&](size_t index) {
    Stream stream = stream_.branch(round).branch(index);
    std::vector<size_t> parents = {index / 3};
    if (index % 3 < 2) {
      refits_[index] = refit(parents, 2, 2 * round + index % 3, stream);
      return;
    }
    const size_t size = 2 + stream.below(2);
    if (size >= count_ || !optimum_.is_sound()) return;
    while (parents.size() < size) parents.push_back(draw_neighbour(parents, stream));
    refits_[index] = refit(parents, size, stream.below(kCuts.size()), stream);
  });

  const double noise = real(optimum_.model.free_parameters()) / real(count_);
  for (size_t index = 0; index < refits_.size(); ++index) {
    const Refit& refit = refits_[index];
    cost_ += refit.cost;
    if (!refit.children) continue;
    if (refit.parents.size() > 1) {
      if (refit.gain > -noise)
        moves_.push_back(
            {index, std::nullopt, refit.gain > kClearGain ? 1 + refit.gain : kMostBlindOdds * stream_.uniform()});
      continue;
    }
    checkpoint();
    for (size_t donor = 0; donor < count_; ++donor) {
      const double odds = (std::max(refit.gain, 0.0) + noise * kNoiseShare) /
                          (removal_costs_[donor] / kAdaptation + noise * kNoiseShare);
      if (donor != refit.parents[0] && odds > kLeastOdds) moves_.push_back({index, donor, odds});
    }
  }
  // After the first round, chance reorders the moves, so that the same few are not tried again.
  for (size_t i = 0; round > 0 && i < moves_.size(); ++i) {
    if (i % 4096 == 4095) checkpoint();
    moves_[i].promise *= std::sqrt(-1 / std::log(stream_.uniform()));
  }
  // Only a refit's best donor or two are worth a run. Of equal moves, the last is taken.
  std::vector<Move> kept;
  std::vector<int> uses(refits_.size(), 0);
  while (kept.size() < kMovesPerRound) {
    checkpoint();
    Move* best = nullptr;
    for (Move& move : moves_) {
      if (uses[move.refit] < kDonorsPerSplit && move.promise >= (best != nullptr ? best->promise : 0)) best = &move;
    }
    if (best == nullptr) break;
    ++uses[best->refit];
    kept.insert(kept.begin(), *best);
    best->promise = -1;
  }
  moves_ = std::move(kept);
}

Model Repairs::apply(const Move& move) const {
  const Refit& refit = refits_[move.refit];
  const Model& children = refit.children.value();
  const std::vector<double> weights = optimum_.model.weights();
  std::vector<size_t> places = refit.parents;
  double share = 0;
  for (const size_t k : places) share += weights[k];
  if (move.donor) places.push_back(*move.donor);
  // A plain copy would keep the strengths of the prior that suited the old components.
  Model model = optimum_.model.under(problem_.specification());
  for (size_t child = 0; child < places.size(); ++child) {
    model.copy_component(places[child], children, child);
    model.log_weights()[places[child]] += std::log(share);
  }
  model.restore_held();
  return model;
}

std::vector<Model> Repairs::propose(size_t count) {
  if (moves_.empty()) plan_round();
  std::vector<Model> models;
  for (; models.size() < count && !moves_.empty(); moves_.pop_back()) models.push_back(apply(moves_.back()));
  return models;
}

}  // namespace bellmix
