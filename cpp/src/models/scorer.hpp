#pragma once

#include <span>
#include <vector>

#include "em/joint.hpp"
#include "families/law.hpp"

namespace bellmix {

// A distribution arranged for the block kernels. Neighbouring components of one family share a term.
class Scorer : public Joint<Densities> {
 public:
  Scorer(std::span<const Law* const> components, std::span<const double> weights);

 private:
  void add_terms(std::span<const Law* const> laws, const std::vector<size_t>& columns, size_t first);
};

const Scorer& scorer_of(const Law& law);

}  // namespace bellmix
