#pragma once

#include <optional>
#include <vector>

#include "search/partition.hpp"
#include "search/problem.hpp"
#include "search/trial.hpp"

namespace bellmix {

// Split-and-merge moves away from one optimum. A move refits a few components on their own rows, which costs a small
// part of a pass, and is worth a run on all components only if that shows promise.
class Repairs {
 public:
  Repairs(const Problem& problem, const Arena& arena, const Embedding& points, Optimum optimum, Stream stream,
          size_t first_round);

  // What the splits of the latest round show, in log-likelihood.
  struct Findings {
    double best_gain;
    double least_loss;  // of giving up a component
    double chance;      // what a split gains where there is nothing to find
  };
  // Splits each component in two ways, unless the last such round still has moves to propose. True if it did.
  bool examine();
  void drop_moves() {
    moves_.clear();
    awaits_moves_ = false;
  }
  const Findings& findings() const { return findings_; }

  // Up to `count` models that were not proposed before. None means that this round found nothing with a chance.
  std::vector<Model> propose(size_t count);
  // All the splits that gain more than their donors lose, at once. It is offered once a round.
  std::optional<Model> propose_clear();
  // The work done since the last call.
  double take_cost() { return std::exchange(cost_, 0); }

 private:
  struct Member {
    size_t row;
    double responsibility;
  };
  // The rows of some components, refitted.
  struct Refit {
    std::vector<size_t> parents;
    std::optional<Model> children = std::nullopt;
    double gain = -kInf;
    double cost = 0;
  };
  struct Move {
    size_t refit;
    std::optional<size_t> donor;  // the component that is given up, if the refit has one child too many
    double promise;
  };

  void survey();
  double shared_rows(size_t a, size_t b) const;
  void try_merges();
  void plan_moves();
  void add_moves(size_t index, const std::vector<size_t>& donors);
  double sure_cost(size_t donor) const;
  std::vector<Move> clear_moves(const std::vector<size_t>& donors) const;
  Refit refit(std::vector<size_t> parents, size_t children, size_t style, Stream stream) const;
  size_t draw_neighbour(const std::vector<size_t>& of, Stream& stream) const;
  Model apply(std::span<const Move> moves) const;

  const Problem& problem_;
  const Arena& arena_;
  const Embedding& points_;
  Optimum optimum_;
  Stream stream_;
  size_t count_;  // of the components that can move

  std::vector<std::vector<Member>> members_;
  std::vector<double> overlaps_;  // count_ x count_
  std::vector<double> removal_costs_;
  std::vector<double> merging_costs_;  // what is left of those once the neighbours adapt, roughly
  std::vector<Refit> refits_;
  std::vector<Move> moves_;  // the most promising last
  size_t first_round_;
  size_t rounds_ = 0;
  Findings findings_{};
  bool awaits_moves_ = false;
  bool offered_clear_ = false;
  double cost_ = 0;
};

}  // namespace bellmix
