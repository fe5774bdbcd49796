#pragma once

// From joint log-densities to responsibilities.

#include "kernels/elementary.hpp"

namespace bellmix {
namespace {

// Replaces a strip's entries by exp(entry - top), where top is each row's largest. A NaN counts as minus infinity.
BELLMIX_INLINE void exponentiate_strip(double* joint, size_t components, double cutoff, Vec* top, Vec* sum) {
  unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
    top[v] = Vec(-kHuge);
    sum[v] = Vec(0.0);
  });
  for (size_t k = 0; k < components; ++k) {
    unroll<kStripVectors>([&](auto v)
                              BELLMIX_LAMBDA { top[v] = raised(top[v], load(joint + k * kBlockRows + v * kLanes)); });
  }
  for (size_t k = 0; k < components; ++k) {
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
      double* entry = joint + k * kBlockRows + v * kLanes;
      const Vec below = load(entry) - top[v];
      const Vec share = keep(below > cutoff, components == 1 ? Vec(1.0) : exp_normal(below));
      sum[v] += share;
      store(entry, share);
    });
  }
}

BlockLikelihood normalise(double* joint, size_t components, size_t rows, const double* weights, double cutoff,
                          double* totals, double* row_log_density) {
  alignas(64) double scale[kBlockRows];
  Vec tops(0.0);
  Vec logs(0.0);
  // Row sums lie in [1, components], so a block's product cannot overflow, and one log serves all unweighted rows.
  Vec product(1.0);
  const bool log_each = (weights != nullptr || row_log_density != nullptr) && components > 1;
  for (size_t i = 0; i < rows; i += kStripRows) {
    Vec top[kStripVectors];
    Vec sum[kStripVectors];
    exponentiate_strip(joint + i, components, cutoff, top, sum);
    unroll<kStripVectors>([&](auto v) BELLMIX_LAMBDA {
      const size_t at = i + v * kLanes;
      const Vec weight = weights != nullptr ? load(weights + at) : Vec(1.0);
      const Vec divisor = at_least(sum[v], 1.0);  // the sum is zero where every density is
      Vec log_sum(0.0);
      if (log_each) {
        log_sum = log_normal(divisor);
        logs = xsimd::fma(weight, log_sum, logs);
      } else {
        product *= divisor;
      }
      tops = xsimd::fma(weight, top[v], tops);
      store(scale + at, weight / divisor);
      if (row_log_density != nullptr) {
        store(row_log_density + at, xsimd::select(sum[v] > 0.0, top[v] + log_sum, Vec(-kInf)));
      }
    });
  }
  for (size_t k = 0; k < components; ++k) {
    Vec total[2] = {Vec(0.0), Vec(0.0)};
    for (size_t i = 0; i < rows; i += 2 * kLanes) {
      unroll<2>([&](auto v) BELLMIX_LAMBDA {
        double* entry = joint + k * kBlockRows + i + v * kLanes;
        const Vec responsibility = load(entry) * load(scale + i + v * kLanes);
        store(entry, responsibility);
        total[v] += responsibility;
      });
    }
    if (totals != nullptr) totals[k] += xsimd::reduce_add(total[0] + total[1]);
  }
  const double log_sums = xsimd::reduce_add(log_each ? logs : log_normal(product));
  return {xsimd::reduce_add(tops) + log_sums, -log_sums};
}

// For the likeliest component, 1 - responsibility can underflow, so it is summed about the runner-up.
void removal_costs(const double* joint, size_t components, size_t rows, const double* weights, double* costs) {
  for (size_t i = 0; i < rows; i += kLanes) {
    const auto entry = [&](size_t k) BELLMIX_LAMBDA { return load(joint + k * kBlockRows + i); };
    Vec top(-1e300);
    Vec second(-1e300);
    for (size_t k = 0; k < components; ++k) {
      second = xsimd::select(entry(k) > second, xsimd::min(entry(k), top), second);
      top = raised(top, entry(k));
    }
    const auto share = [&](Vec log_ratio) BELLMIX_LAMBDA { return keep(log_ratio > -700.0, exp_normal(log_ratio)); };
    Vec others(-1.0);  // about the runner-up, less the likeliest, which is capped at one
    for (size_t k = 0; k < components; ++k) others += share(at_most(entry(k) - second, 0));
    others = at_least(others, 1);
    const Vec sum = xsimd::fma(others, share(second - top), Vec(1.0));
    const Vec weight = weights != nullptr ? load(weights + i) : Vec(1.0);
    const Vec lead = at_most(top - second, 1e6);
    for (size_t k = 0; k < components; ++k) {
      const Mask leads = entry(k) == top;
      const Vec rest = xsimd::select(leads, others, sum - share(entry(k) - top));
      costs[k] += xsimd::reduce_add(weight * (keep(leads, lead) + log_normal(sum / rest)));
    }
  }
}

void largest(const double* joint, size_t components, size_t rows, double* index) {
  for (size_t i = 0; i < rows; i += kLanes) {
    Vec top(-kInf);
    Vec best(-1.0);
    for (size_t k = 0; k < components; ++k) {
      const Vec entry = load(joint + k * kBlockRows + i);
      const Mask higher = entry > top;
      top = raised(top, entry);
      best = xsimd::select(higher, Vec(static_cast<double>(static_cast<int>(k))), best);
    }
    store(index + i, best);
  }
}

}  // namespace
}  // namespace bellmix
