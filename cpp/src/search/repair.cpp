#include "search/repair.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "contracts/scoring.hpp"

namespace bellmix {

using namespace policy::repairs;  // NOLINT(google-build-using-namespace)

Repairs::Repairs(const Problem& problem, const Arena& arena, const Embedding& points, Optimum optimum, Stream stream,
                 size_t first_round)
    : problem_(problem),
      arena_(arena),
      points_(points),
      optimum_(std::move(optimum)),
      stream_(stream),
      count_(problem.components()),
      members_(count_),
      overlaps_(count_ * count_, 0.0),
      first_round_(first_round) {
  survey();
  if (optimum_.overlap > policy::verdict::kCrispOverlap) try_merges();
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
        if (row[k] < 1e-9) continue;
        if (row[k] > kLeastResponsibility) members_[k].push_back({first + i, row[k]});
        overlaps_[best * count_ + k] += row[k];
      }
    }
  }
  Statistics statistics;
  arena_.weighted.statistics(model, {.removal_costs = true, .needs_sums = false}, statistics);
  const std::vector<double> weights = model.weights();
  for (size_t k = 0; k < count_; ++k) {
    // The other components inherit its weight.
    const double cost =
        statistics.removal_costs()[k] + statistics.total_weight() * std::log1p(-std::min(weights[k], 0.999));
    removal_costs_.push_back(std::ranges::binary_search(optimum_.collapsed, k) ? 0 : std::max(cost, 0.0));
    // Rows at a squared distance D cost D / 2 each under a neighbour as it is, but only about log D once it widens.
    const double rows = std::max(statistics.totals()[k], kEmptyTotal);
    merging_costs_.push_back(rows * std::log1p(removal_costs_[k] / kAdaptation / rows));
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
  const double precision = std::max(kLocalPrecision, kPrecisionShare * std::ranges::min(merging_costs_));
  Optimum found = run_trial(after, local.evidence, {kLocalIterations, precision});
  result.cost = real(after.passes() + policy::budget::kPassesToRefit) *
                (step_cost(after.model(), rows.size()) + policy::budget::kLocalPassOverhead);
  if (!found.is_sound()) return result;
  result.gain = found.value() - before.evaluation().value();
  result.children = std::move(found.model);
  return result;
}

double Repairs::shared_rows(size_t a, size_t b) const {
  return a == b ? 0 : overlaps_[a * count_ + b] + overlaps_[b * count_ + a];
}

// Two halves of one cluster each look costly to remove, yet merge for nothing. So the closest pairs are tried.
void Repairs::try_merges() {
  std::vector<std::pair<double, std::array<size_t, 2>>> pairs;
  for (size_t k = 0; k < count_; ++k) {
    const auto shared = [&](size_t other) { return shared_rows(k, other); };
    const size_t heir = std::ranges::max(first_indices(count_), {}, shared);
    const double own = overlaps_[k * count_ + k];
    if (shared(heir) > kCloseShare * own && own <= overlaps_[heir * count_ + heir])
      pairs.push_back({shared(heir) / (own + 1), {k, heir}});
  }
  std::ranges::sort(pairs, std::greater());
  pairs.resize(std::min(pairs.size(), kMergesTried));
  for (const auto& [closeness, pair] : pairs) {
    const Refit merged = refit({pair[0], pair[1]}, 1, 0, stream_);
    cost_ += merged.cost;
    if (!merged.children) continue;
    const double loss = std::max(-merged.gain, 0.0);
    merging_costs_[pair[0]] = std::min(merging_costs_[pair[0]], loss);
    removal_costs_[pair[0]] = std::min(removal_costs_[pair[0]], kAdaptation * loss);
  }
}

size_t Repairs::draw_neighbour(const std::vector<size_t>& of, Stream& stream) const {
  size_t best = count_;
  double highest = -1;
  for (size_t k = 0; k < count_; ++k) {
    if (std::ranges::find(of, k) != of.end()) continue;
    double overlap = 1e-9;
    for (const size_t own : of) overlap += shared_rows(own, k);
    // The largest of these is a draw in proportion to the overlap.
    if (const double key = overlap / -std::log(stream.uniform()); key > highest) {
      highest = key;
      best = k;
    }
  }
  return best;
}

bool Repairs::examine() {
  if (awaits_moves_ || !moves_.empty()) return false;
  const size_t round = rounds_++;
  refits_.assign(3 * count_, Refit{});
  parallel_for(2 * count_, 20 * optimum_.model.search_cost() * real(arena_.sample.size()) + 1e5, [&](size_t i) {
    const size_t index = i / 2 * 3 + i % 2;
    refits_[index] = refit({i / 2}, 2, 2 * (first_round_ + round) + i % 2, stream_.branch(round).branch(index));
  });
  for (const Refit& split : refits_) cost_ += split.cost;
  // Uneven weights make a sample noisier than its total says.
  const std::vector<double>& weights = arena_.sample.weights();
  const double noise =
      std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) / arena_.sample.total_weight();
  const bool is_whole = arena_.sample.size() == problem_.data.usable_rows();
  const double parameters = real(optimum_.model.free_parameters()) / real(count_);
  findings_ = {std::ranges::max_element(refits_, {}, &Refit::gain)->gain, std::ranges::min(merging_costs_),
               (policy::verdict::kChanceGain + policy::verdict::kChanceGainEach * parameters) * (is_whole ? 1 : noise)};
  offered_clear_ = false;
  return awaits_moves_ = true;
}

// A matrix widens along the line to the donor's rows at one price, but a diagonal pays in every column.
double Repairs::sure_cost(size_t donor) const {
  const bool can_turn = problem_.specification().groups[0]->has_correlations();
  const double widenings = real(members_[donor].size() * arena_.sample.width()) + 1;
  return can_turn ? merging_costs_[donor] : widenings * std::log1p(removal_costs_[donor] / widenings);
}

// A donor's rows go to its heirs, so none of those may be given up beside it.
std::vector<Repairs::Move> Repairs::clear_moves(const std::vector<size_t>& donors) const {
  std::vector<size_t> splits;
  splits.reserve(count_);
  for (size_t k = 0; k < count_; ++k) splits.push_back(3 * k + (refits_[3 * k + 1].gain > refits_[3 * k].gain ? 1 : 0));
  std::ranges::stable_sort(splits, std::greater(), [&](size_t index) { return refits_[index].gain; });
  std::vector<bool> is_taken(count_);
  std::vector<bool> is_heir(count_);
  std::vector<Move> moves;
  for (const size_t index : splits) {
    const size_t parent = index / 3;
    if (is_taken[parent]) continue;
    const auto donor =
        std::ranges::find_if(donors, [&](size_t k) { return k != parent && !is_taken[k] && !is_heir[k]; });
    if (donor == donors.end() || !(refits_[index].gain > sure_cost(*donor) + findings_.chance)) break;
    is_taken[parent] = is_taken[*donor] = true;
    const auto shared = [&](size_t k) { return shared_rows(*donor, k); };
    const double most = shared(std::ranges::max(donors, {}, shared));
    for (size_t k = 0; k < count_; ++k) is_heir[k] = is_heir[k] || (most > 0 && shared(k) > most / 2);
    moves.push_back({index, *donor, 0});
  }
  return moves;
}

std::optional<Model> Repairs::propose_clear() {
  if (!awaits_moves_ || std::exchange(offered_clear_, true)) return std::nullopt;
  std::vector<size_t> donors = first_indices(count_);
  std::ranges::stable_sort(donors, {}, [&](size_t k) { return sure_cost(k); });
  const std::vector<Move> moves = clear_moves(donors);
  return moves.empty() ? std::nullopt : std::optional(apply(moves));
}

void Repairs::add_moves(size_t index, const std::vector<size_t>& donors) {
  const Refit& refit = refits_[index];
  const double noise = real(optimum_.model.free_parameters()) / real(count_);
  if (!refit.children) return;
  if (refit.parents.size() > 1) {
    if (refit.gain > -noise)
      moves_.push_back(
          {index, std::nullopt, refit.gain > kClearGain ? 1 + refit.gain : kMostBlindOdds * stream_.uniform()});
    return;
  }
  for (const size_t donor : donors) {
    const double odds =
        (std::max(refit.gain, 0.0) + noise * kNoiseShare) / (removal_costs_[donor] / kAdaptation + noise * kNoiseShare);
    if (donor != refit.parents[0] && odds > kLeastOdds) moves_.push_back({index, donor, odds});
  }
}

// Beside the splits, each component is refitted once with its neighbours.
void Repairs::plan_moves() {
  const size_t round = rounds_ - 1;
  awaits_moves_ = false;
  parallel_for(count_, 15 * optimum_.model.search_cost() * real(arena_.sample.size()), [&](size_t k) {
    Stream stream = stream_.branch(round).branch(3 * k + 2);
    const size_t size = 2 + stream.below(2);
    if (size >= count_ || !optimum_.is_sound()) return;
    std::vector<size_t> parents = {k};
    while (parents.size() < size) parents.push_back(draw_neighbour(parents, stream));
    refits_[3 * k + 2] = refit(parents, size, stream.below(kCuts.size()), stream);
  });
  for (size_t k = 0; k < count_; ++k) cost_ += refits_[3 * k + 2].cost;
  std::vector<size_t> donors = first_indices(count_);
  std::ranges::stable_sort(donors, {}, [&](size_t k) { return removal_costs_[k]; });
  donors.resize(std::min(count_, kDonorsConsidered));
  for (size_t index = 0; index < refits_.size(); ++index) add_moves(index, donors);
  // After the first round, chance reorders the moves, so that the same few are not tried again.
  for (size_t i = 0; round > 0 && i < moves_.size(); ++i) {
    moves_[i].promise *= std::sqrt(-1 / std::log(stream_.uniform()));
  }
  // Only a refit's best donor or two are worth a run. Of equal moves, the last is taken.
  std::vector<Move> kept;
  std::vector<int> uses(refits_.size(), 0);
  while (kept.size() < kMovesPerRound) {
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

Model Repairs::apply(std::span<const Move> moves) const {
  const std::vector<double> weights = optimum_.model.weights();
  // A plain copy would keep the strengths of the prior that suited the old components.
  Model model = optimum_.model.under(problem_.specification());
  for (const Move& move : moves) {
    const Refit& refit = refits_[move.refit];
    std::vector<size_t> places = refit.parents;
    double share = 0;
    for (const size_t k : places) share += weights[k];
    if (move.donor) places.push_back(*move.donor);
    for (size_t child = 0; child < places.size(); ++child) {
      model.copy_component(places[child], refit.children.value(), child);
      model.log_weights()[places[child]] += std::log(share);
    }
  }
  model.restore_held();
  return model;
}

std::vector<Model> Repairs::propose(size_t count) {
  examine();
  if (awaits_moves_) plan_moves();
  std::vector<Model> models;
  for (; models.size() < count && !moves_.empty(); moves_.pop_back()) models.push_back(apply({&moves_.back(), 1}));
  return models;
}

}  // namespace bellmix
