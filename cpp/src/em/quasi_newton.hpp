#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace bellmix {

// Limited-memory BFGS with the EM step as its preconditioner. An EM step is close to the gradient times the inverse
// of the complete-data information, so the few pairs kept here need only learn the slow directions, and no coordinate
// needs a scale.
class QuasiNewton {
 public:
  using Vector = std::vector<double>;

  // Learns from a move between two points, each given by its coordinates, gradient and EM step.
  struct Point {
    Vector at;
    Vector gradient;
    Vector em_step;
  };
  // False if the likelihood curved upwards along the move, which then teaches nothing.
  bool learn(const Point& from, const Point& to);
  void forget() { count_ = 0; }
  bool is_empty() const { return count_ == 0; }

  // The step to the maximum of the learnt quadratic.
  void direction(const Point& point, Vector& out);
  // How many EM steps the flattest remembered direction is long.
  double slowness() const;

 private:
  static constexpr std::size_t kMemory = 10;

  struct Pair {
    Vector values;         // the three below, in one allocation
    double curvature = 0;  // move . gradient_drop
    double slowness = 0;
    double coefficient = 0;

    double* move() { return values.data(); }
    double* gradient_drop() { return move() + values.size() / 3; }
    double* em_step_drop() { return gradient_drop() + values.size() / 3; }
  };
  Pair& recent(std::size_t age) { return pairs_[(newest_ + kMemory + 1 - age) % (kMemory + 1)]; }

  std::array<Pair, kMemory + 1> pairs_;  // one is spare
  std::size_t newest_ = 0;
  std::size_t count_ = 0;
};

double dot(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace bellmix
