// Elliptical's work on a block.

#include <algorithm>
#include <cmath>
#include <vector>

#include "families/elliptical/elliptical.hpp"
#include "support/scratch.hpp"

namespace bellmix {

namespace {

constexpr size_t kHeader = 8;  // doubles, for the Gaps
static_assert(sizeof(Gaps) <= kHeader * sizeof(double));

// The block columns that Workspace::gap_notes needs. Lists have half-size entries.
size_t note_columns(size_t width, bool diagonal) { return diagonal ? width : width / 2 + 2; }

}  // namespace

Elliptical::Workspace::Workspace(const Elliptical& family, double* scratch)
    : gaps(reinterpret_cast<Gaps*>(scratch)),
      x(scratch + kHeader),
      staging(x + family.width() * kBlockRows),
      whitened(staging + (family.scales_.is_diagonal() ? 0 : family.width() + 1) * kBlockRows),
      dimensions(whitened + (family.can_share_ ? family.width() + 1 : 0) * kBlockRows),
      distances(dimensions + kBlockRows),
      log_terms(distances + (family.is_student() ? family.components() : 1) * kBlockRows),
      gap_notes(log_terms + (family.is_student() ? family.components() : 0) * kBlockRows) {}

size_t Elliptical::scratch_size() const {
  const size_t copies = (scales_.is_diagonal() ? 1 : 2) + (can_share_ ? 1 : 0);
  return kHeader + (copies * (width() + 1) + (is_student() ? 2 * components() : 1) +
                    note_columns(width(), scales_.is_diagonal())) *
                       kBlockRows;
}

void Elliptical::between_components(const Block& block) const {
  block.fetch_ahead();
  if (scales_.size() > 2000) checkpoint();
}

// `rows` need not be padded.
void Elliptical::distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const {
  const Kernels& kernel = kernels();
  const size_t padded = round_up(rows, kRowMultiple);
  if (shares(work))
    return kernel.diagonal_distances(work.whitened, width(), padded, &whitened_locs_[k * width()], ones_.data(), sink);
  if (scales_.is_diagonal()) {
    const auto measure = work.gaps->rows > 0 ? kernel.observed_distances : kernel.diagonal_distances;
    return measure(work.x, width(), padded, loc(k), scales_.whitener(k), sink);
  }
  if (rows <= 6 && 16 * rows <= width()) return few_distances(k, work, rows, sink);
  kernel.full_distances(work.x, width(), padded, loc(k), scales_.whitener(k), sink, work.staging);
}

// A few wide rows would leave most lanes to the padding, so here lanes run over columns.
void Elliptical::few_distances(size_t k, const Workspace& work, size_t rows, DistanceSink sink) const {
  double* centred = work.staging;
  for (size_t i = 0; i < kRowMultiple; ++i) {
    double distance = 0;
    for (size_t j = 0; i < rows && j < width(); ++j) centred[j] = work.x[j * kBlockRows + i] - loc(k)[j];
    for (size_t j = 0; i < rows && j < width(); ++j)
      distance += square(kernels().dot(scales_.whitener(k) + triangle(j), centred, j + 1));
    sink.out[i] = sink.base[i] + sink.offset + sink.factor * distance;
  }
}

// The log of a squared distance that overflows.
double Elliptical::log_distance(size_t k, const double* row) const {
  constexpr double kShrink = 0x1p-800;
  double length = 0;
  for (size_t i = 0; i < width(); ++i) {
    double z = 0;
    for (size_t j = scales_.is_diagonal() ? i : 0; j <= i && !std::isnan(row[j * kBlockRows]); ++j) {
      z += scales_.whitener(k)[scales_.is_diagonal() ? i : triangle(i) + j] *
           (row[j * kBlockRows] * kShrink - loc(k)[j] * kShrink);
    }
    length = std::hypot(length, z);
  }
  return 2 * (std::log(length) - std::log(kShrink));
}

void Elliptical::add_student_densities(size_t k, const Block& block, const Workspace& work, double* joint) const {
  distances(k, work, block.rows(), {zero_column(), work.of(k).distances, scales_.blur_distance(k), 1});
  const auto far = [&](size_t row) { return log_distance(k, work.x + row); };
  add_tail_densities(k, block, work.of(k), scales_.log_peak(k), far, joint);
}

void Elliptical::load(Block& block, const Workspace& work) const {
  const bool has_gaps = block.load(group().columns, scales_.inverse_units(), work.x);
  Gaps gaps{};
  if (has_gaps && scales_.is_diagonal()) {
    kernels().mark_gaps(work.x, width(), block.padded(), work.dimensions, work.gap_notes);
    gaps.rows = block.rows();
  } else if (has_gaps) {
    gaps = kernels().find_gaps(work.x, width(), block.padded(), reinterpret_cast<std::uint32_t*>(work.gap_notes),
                               work.dimensions);
  }
  new (work.gaps) Gaps(gaps);
  if (is_student() && !has_gaps) std::fill_n(work.dimensions, block.padded(), real(width()));
  if (shares(work)) {
    kernels().transform(work.x, width(), block.padded(), shared_centre_.data(), scales_.whitener(0), work.whitened,
                        work.staging);
  }
}

void Elliptical::add_log_densities(Block& block, double* scratch, double* joint) const {
  const Workspace work(*this, scratch);
  load(block, work);
  const auto add_to = [&](size_t k, double* column) {
    between_components(block);
    if (is_student()) return add_student_densities(k, block, work, column);
    distances(k, work, block.rows(), {column, column, gaussian_offset(k), -0.5});
  };
  const auto add = [&](size_t k) { add_to(k, joint + k * kBlockRows); };
  for (size_t slot = 0; slot < block.active().size(); ++slot) add_to(block.active()[slot], joint + slot * kBlockRows);
  if (!block.active().empty()) return;
  if (work.gaps->rows > 0) return add_gap_densities(block, work, joint, add);
  if (is_student() || !(scales_.is_diagonal() || sharing_) || width() < 24) {
    for (size_t k = 0; k < components(); ++k) add(k);
    return;
  }
  // These distances are too cheap to wait for a wide block, so all components take a slice that stays in cache.
  Workspace slice = work;
  for (size_t row = 0; row < block.padded();
       row += kRowMultiple, slice.x += kRowMultiple, slice.whitened += kRowMultiple) {
    for (size_t k = 0; k < components(); ++k) {
      if ((k + row / kRowMultiple) % (kBlockRows / kRowMultiple) == 0) block.fetch_ahead();
      double* column = joint + k * kBlockRows + row;
      distances(k, slice, kRowMultiple, {column, column, gaussian_offset(k), -0.5});
    }
  }
}

void Elliptical::measure(Block& block, double* scratch, FunctionRef<void(size_t, const Measured&)> visit) const {
  const Workspace work(*this, scratch);
  std::fill_n(work.dimensions, block.padded(), real(width()));
  load(block, work);
  const bool has_gaps = work.gaps->rows > 0;
  const auto measure = [&](size_t k) {
    for (size_t j = 0; scales_.is_diagonal() && has_gaps && j < width(); ++j) {
      const double mean = loc(k)[j];
      for (size_t i = j * kBlockRows; i < j * kBlockRows + block.rows(); ++i)
        work.x[i] = work.gap_notes[i] > 0 ? mean : work.x[i];
    }
    distances(k, work, block.rows(), {zero_column(), work.distances, 0, 1});
    visit(k, {work.x, work.distances, work.dimensions});
  };
  if (has_gaps && !scales_.is_diagonal()) {
    const Scratch unused_densities(components() * kBlockRows);
    std::fill_n(unused_densities.data(), components() * kBlockRows, 0.0);
    return add_gap_densities(block, work, unused_densities.data(), measure);
  }
  for (size_t k = 0; k < components(); ++k) measure(k);
}

void Elliptical::accumulate_shared(const Workspace& work, size_t rows, const double* weights, double* sums) const {
  const size_t d = width();
  const Kernels& kernel = kernels();
  double* centred = work.whitened;  // after a column of ones
  kernel.fill_columns(ones_.data(), 1, rows, centred);
  for (size_t j = 0; j < d; ++j) {
    std::copy_n(work.x + j * kBlockRows, rows, centred + (j + 1) * kBlockRows);
    kernel.add_multiple(-shared_centre_[j], centred, rows, centred + (j + 1) * kBlockRows);
  }
  kernel.cross_products(weights, components(), centred, d + 1, rows, sums + 1 + d + scales_.size(), sums_size());
  double* row_totals = centred;
  std::copy_n(weights, rows, row_totals);
  for (size_t k = 1; k < components(); ++k) kernel.add_multiple(1, weights + k * kBlockRows, rows, row_totals);
  kernel.fill_columns(ones_.data(), 1, rows, centred + kBlockRows);  // every row matters
  // Only the second moments are wanted from this.
  const Scratch first_moments(d + 1);
  std::copy_n(sums, d + 1, first_moments.data());
  kernel.full_moments(work.x, d, rows, shared_centre_.data(), row_totals, centred + kBlockRows, sums, work.staging);
  std::copy_n(first_moments.data(), d + 1, sums);
}

// Moves the shared moments to the components' own locations.
void Elliptical::finish_sums(double* sums) const {
  if (!sharing_) return;
  const size_t d = width();
  double* scatter = sums + 1 + d;
  std::vector<double> offset(d);
  for (size_t k = 0; k < components(); ++k) {
    double* own = sums + k * sums_size();
    const double* shared = own + 1 + d + scales_.size();
    kernels().add_multiple(1, shared, d + 1, own);
    for (size_t i = 0; i < d; ++i) {
      offset[i] = loc(k)[i] - shared_centre_[i];
      own[1 + i] -= shared[0] * offset[i];
      kernels().add_multiple(shared[0] * offset[i] - shared[1 + i], offset.data(), i + 1, scatter + triangle(i));
      kernels().add_multiple(-offset[i], shared + 1, i + 1, scatter + triangle(i));
    }
  }
}

void Elliptical::accumulate(const Block& block, double* scratch, const double* responsibilities, double* sums) const {
  const Workspace work(*this, scratch);
  const Kernels& kernel = kernels();
  const size_t rows = block.padded();
  const bool shares_centre = shares(work);
  // The weights of t replace its distances.
  const double* weights = is_student() ? work.distances : responsibilities;
  const auto add_from = [&](size_t k, const double* shares) {
    between_components(block);
    const double* own = is_student() ? work.of(k).distances : shares;
    if (is_student()) weigh_tails(k, block, work.of(k), shares, sums);
    if (!scales_.is_diagonal() && !shares_centre)
      kernel.full_moments(work.x, width(), rows, loc(k), own, shares, sums + k * sums_size(), work.staging);
    if (scales_.is_diagonal() && !block.active().empty())
      kernel.diagonal_moments(work.x, width(), rows, {loc(k)}, own, sums + k * sums_size());
  };
  const auto add = [&](size_t k) { add_from(k, responsibilities + k * kBlockRows); };
  for (size_t slot = 0; slot < block.active().size(); ++slot)
    add_from(block.active()[slot], responsibilities + slot * kBlockRows);
  if (!block.active().empty()) return;
  const bool has_gaps = work.gaps->rows > 0;
  if (has_gaps) add_gap_sums(block, work, responsibilities, sums, add);
  for (size_t k = 0; !has_gaps && k < components(); ++k) add(k);
  if (scales_.is_diagonal()) {
    const auto sum = has_gaps ? kernel.observed_moments : kernel.diagonal_moments;
    sum(work.x, width(), rows, {loc(0), components(), stride(), sums_size()}, weights, sums);
  }
  if (shares_centre) accumulate_shared(work, rows, weights, sums);
}

}  // namespace bellmix
