// TailedFamily's work on a block.

#include <cmath>

#include "families/elliptical/tails.hpp"

namespace bellmix {

void TailedFamily::add_tail_densities(size_t k, const Block& block, TailColumns columns, double log_peak,
                                      FunctionRef<double(size_t)> log_distance, double* joint) const {
  const bool overflowed = kernels().student_log_kernel(columns.distances, columns.dimensions, block.padded(), eta(k),
                                                       log_peak + tail_constants_[k].value, columns.log_terms, joint);
  for (size_t i = 0; overflowed && i < block.padded(); ++i) {
    if (columns.distances[i] * eta(k) < kInf) continue;
    joint[i] -= (1 / eta(k) + columns.dimensions[i]) / 2 * (std::log(eta(k)) + log_distance(i));
  }
}

void TailedFamily::weigh_tails(size_t k, const Block& block, TailColumns columns, const double* responsibilities,
                               double* sums) const {
  kernels().student_weights(columns.distances, columns.log_terms, columns.dimensions, responsibilities, block.padded(),
                            eta(k), columns.distances, is_held(k, kDf) ? nullptr : tail_sums(sums, k));
}

const TailConstant* TailedFamily::tail_constants_by_count(size_t k) const {
  const auto derive = [this] {
    std::vector<TailConstant> all;
    for (size_t own = 0; own < components(); ++own) {
      for (size_t observed = 0; observed <= width(); ++observed) {
        TailConstant constant = observed < 2 ? student_constant(eta(own), observed) : all.end()[-2];
        if (observed >= 2) add_two_dimensions(eta(own), observed - 2, constant);
        all.push_back(constant);
      }
    }
    return all;
  };
  return &constants_by_count_.get(derive)[k * (width() + 1)];
}

void TailedFamily::add_gap_normalisers(const Block& block, const double* dimensions, double* joint) const {
  for (size_t k = 0; student_ && k < components(); ++k) {
    const TailConstant* constants = tail_constants_by_count(k);
    for (size_t i = 0; i < block.rows(); ++i)
      joint[k * kBlockRows + i] += constants[static_cast<int>(dimensions[i])].value - constants[width()].value;
  }
}

void TailedFamily::add_gap_tail_sums(const Block& block, const double* dimensions, const double* responsibilities,
                                     double* sums) const {
  for (size_t k = 0; student_ && k < components(); ++k) {
    const TailConstant* constants = tail_constants_by_count(k);
    const TailConstant& whole = constants[width()];
    double slope = 0;
    double curvature = 0;
    for (size_t i = 0; i < block.rows(); ++i) {
      const TailConstant& own = constants[static_cast<int>(dimensions[i])];
      slope += responsibilities[k * kBlockRows + i] * (own.slope - whole.slope);
      curvature += responsibilities[k * kBlockRows + i] * (own.curvature - whole.curvature);
    }
    tail_sums(sums, k)[kByEta] += slope;
    tail_sums(sums, k)[kEtaInformation] -= curvature;
  }
}

}  // namespace bellmix
