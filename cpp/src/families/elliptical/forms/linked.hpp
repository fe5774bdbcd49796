#pragma once

// What the forms have in common whose components share a part of their matrices.

#include <algorithm>
#include <vector>

#include "contracts/form.hpp"
#include "kernels/kernels.hpp"
#include "support/numbers.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {

// Every component's matrix from one source. Those that it declines have no rows.
class Gathered {
 public:
  Gathered(const ScaleProblem& problem, size_t size, FunctionRef<bool(size_t, double*)> source, const double* rows,
           double cycles = 0)
      : size_(size), count_(problem.components), memory_(count_ * (size + 1)) {
    parallel_for(count_, cycles, [&](size_t k) {
      const bool has_rows = source(k, matrix(k));
      if (!has_rows) std::fill_n(matrix(k), size, 0.0);
      memory_[k] = has_rows ? rows[k] : 0;
    });
  }

  double* matrix(size_t k) const { return &memory_[count_ + k * size_]; }
  const double* rows() const { return memory_.data(); }
  double total() const { return std::accumulate(rows(), rows() + count_, 0.0); }

  // The mean of the matrices by these weights. False if they are all zero.
  bool mean(const double* weights, double* out) const {
    const double sum = std::accumulate(weights, weights + count_, 0.0);
    std::fill_n(out, size_, 0.0);
    for (size_t k = 0; k < count_ && sum > 0; ++k) kernels().add_multiple(weights[k] / sum, matrix(k), size_, out);
    return sum > 0;
  }

  // Calls use(these matrices as a source).
  template <class Use>
  void offer(const Use& use) const {
    const auto own = [&](size_t k, double* out) { return std::copy_n(matrix(k), size_, out), rows()[k] > 0; };
    const auto pooled = [&](double* out) { return mean(rows(), out); };
    use(ByComponent{own, pooled, rows()});
  }

 private:
  size_t size_;
  size_t count_;
  Scratch memory_;
};

}  // namespace bellmix
