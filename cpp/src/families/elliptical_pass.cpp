// Elliptical's work on a block.

#include <algorithm>
#include <cmath>
#include <vector>

#include "families/elliptical.hpp"
#include "support/errors.hpp"

namespace bellmix {

struct Elliptical::Workspace {
  double* x;
  double* staging;
  double* dimensions;  // this and the rest are for t alone
  double* weights;
  double* distances;  // one column for each component, as are the log terms
  double* log_terms;

  Workspace(const Elliptical& family, double* scratch)
      : x(scratch),
        staging(x + family.width() * kBlockRows),
        dimensions(staging + (family.diagonal_ ? 0 : family.width() + 1) * kBlockRows),
        weights(dimensions + kBlockRows),
        distances(weights + kBlockRows),
        log_terms(distances + (family.student_ ? family.components() : 0) * kBlockRows) {}
};

size_t Elliptical::scratch_size() const {
  return (width() + (diagonal_ ? 0 : width() + 1) + 2 + (student_ ? 2 * components() : 0)) * kBlockRows;
}

double Elliptical::cycles_per_row() const {
  return real(width()) + real(components()) * (real(width() + factor_size_) / 7 + (student_ ? 5 : 0));
}

void Elliptical::distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const {
  if (diagonal_) return kernels().diagonal_distances(work.x, width(), rows, loc(k), whitener(k), sink);
  kernels().full_distances(work.x, width(), rows, loc(k), whitener(k), sink, work.staging);
}

// The log of a squared distance that overflows.
double Elliptical::log_distance(size_t k, const double* row) const {
  constexpr double kShrink = 0x1p-800;
  double length = 0;
  for (size_t i = 0; i < width(); ++i) {
    double z = 0;
    for (size_t j = diagonal_ ? i : 0; j <= i; ++j) {
      z += whitener(k)[diagonal_ ? i : triangle(i) + j] * (row[j * kBlockRows] * kShrink - loc(k)[j] * kShrink);
    }
    length = std::hypot(length, z);
  }
  return 2 * (std::log(length) - std::log(kShrink));
}

void Elliptical::add_student_densities(size_t k, const Block& block, const Workspace& work, double* joint) const {
  double* distance = work.distances + k * kBlockRows;
  distances(k, work, block.padded(), {zero_column(), distance, 0, 1});
  const double offset = log_peaks_[k] + tail_constants_[k].value;
  const bool overflowed = kernels().student_log_kernel(distance, work.dimensions, block.padded(), eta(k), offset,
                                                       work.log_terms + k * kBlockRows, joint);
  if (!overflowed) return;
  for (size_t i = 0; i < block.padded(); ++i) {
    if (distance[i] * eta(k) < kInf) continue;
    joint[i] -= (1 / eta(k) + work.dimensions[i]) / 2 * (std::log(eta(k)) + log_distance(k, work.x + i));
  }
}

void Elliptical::add_log_densities(Block& block, double* scratch, double* joint) const {
  const Workspace work(*this, scratch);
  if (block.load(group().columns, inverse_units_.data(), work.x) && width() > 1) fail("X has missing values");
  if (student_) std::fill_n(work.dimensions, block.padded(), real(width()));
  for (size_t k = 0; k < components(); ++k) {
    double* column = joint + k * kBlockRows;
    if (student_) {
      add_student_densities(k, block, work, column);
    } else {
      distances(k, work, block.padded(), {column, column, log_peaks_[k], -0.5});
    }
  }
}

void Elliptical::accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const {
  const Workspace work(*this, scratch);
  const Kernels& kernel = kernels();
  for (size_t k = 0; k < components(); ++k, sums += sums_size()) {
    const double* weights = responsibilities + k * kBlockRows;
    if (student_) {
      double* derivatives = is_held(k, kDf) ? nullptr : sums + sums_size() - kTailDerivatives;
      kernel.student_weights(work.distances + k * kBlockRows, work.log_terms + k * kBlockRows, work.dimensions, weights,
                             block.padded(), eta(k), work.weights, derivatives);
      weights = work.weights;
    }
    if (diagonal_) {
      kernel.diagonal_moments(work.x, width(), block.padded(), loc(k), weights, sums);
    } else {
      kernel.full_moments(work.x, width(), block.padded(), loc(k), weights, sums, work.staging);
    }
  }
}

}  // namespace bellmix
