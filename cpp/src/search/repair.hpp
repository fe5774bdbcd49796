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
  Repairs(const Problem& problem, const Arena& arena, const Embedding& points, Optimum optimum, Stream stream);

  // Up to `count` models that were not proposed before. None means that this round found nothing with a chance.
  std::vector<Model> propose(size_t count);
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
  void plan_round();
  Refit refit(std::vector<size_t> parents, size_t children, size_t style, Stream stream) const;
  size_t draw_neighbour(const std::vector<size_t>& of, Stream& stream) const;
  Model apply(const Move& move) const;

  const Problem& problem_;
  const Arena& arena_;
  const Embedding& points_;
  Optimum optimum_;
  Stream stream_;
  size_t count_;  // of the components that can move

  std::vector<std::vector<Member>> members_;
  std::vector<double> overlaps_;  // count_ x count_
  std::vector<double> removal_costs_;
  std::vector<Refit> refits_;
  std::vector<Move> moves_;  // the most promising last
  size_t rounds_ = 0;
  double cost_ = 0;
};

}  // namespace bellmix
