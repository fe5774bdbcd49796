#include "data/collinearity.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// A column is collinear if earlier ones predict it to this share of its local spread. That covers single precision.
constexpr double kCollinearShare = 1e-5;
// The deviation that such a column then keeps, which leaves its matrices well clear of singular.
constexpr double kCollinearFloorShare = 1e-4;

// Which columns have no residual when regressed on a constant and the earlier ones, by modified Gram-Schmidt. Going
// through covariances would square the condition number, and mistake distant clusters for collinearity.
std::vector<bool> follows_from_earlier(const Sample& sample, const Columns& columns,
                                       const std::vector<ColumnProfile>& profiles, const std::vector<size_t>& rows) {
  constexpr size_t kPanel = 8;  // columns that stay in cache while they are removed from all later ones
  const size_t width = columns.size();
  const size_t n = rows.size();
  const size_t stride = round_up(n, 8);
  const Kernels& kernel = kernels();
  const Scratch cells((width + 1) * stride);
  const auto column = [&](size_t j) { return &cells[j * stride]; };
  const auto norm = [&](size_t j) { return std::sqrt(kernel.dot(column(j), column(j), n)); };
  const auto remove = [&](size_t unit, size_t from) {
    kernel.add_multiple(-kernel.dot(column(unit), column(from), n), column(unit), n, column(from));
  };

  std::fill_n(column(width), n, 1 / std::sqrt(real(n)));
  std::vector<double> negligible(width);
  parallel_for(width, 4 * real(width * n), [&](size_t j) {
    const ColumnProfile& profile = profiles[j];
    const double* values = sample.column(columns[j]);
    for (size_t i = 0; i < n; ++i) column(j)[i] = (values[rows[i]] - profile.centre) / profile.local_spread;
    const double offset = std::abs(profile.centre) / profile.local_spread * std::sqrt(real(n));
    negligible[j] = std::max(kCollinearShare * std::sqrt(real(n)), 8 * kEpsilon * (norm(j) + offset));
    remove(width, j);
  });

  std::vector<bool> follows(width, true);
  std::vector<size_t> units;
  for (size_t first = 0, rank = 1; first < width && rank < n; first += kPanel) {
    const size_t end = std::min(first + kPanel, width);
    units.clear();
    for (size_t j = first; j < end && rank < n; ++j) {
      for (const size_t unit : units) remove(unit, j);
      const double length = norm(j);
      if (length <= negligible[j]) continue;
      std::for_each(column(j), column(j) + n, [inverse = 1 / length](double& cell) { cell *= inverse; });
      follows[j] = false;
      units.push_back(j);
      ++rank;
    }
    parallel_for(width - end, real((width - end) * units.size() * n) / 3, [&](size_t later) {
      for (const size_t unit : units) remove(unit, end + later);
    });
  }
  return follows;
}

}  // namespace

void find_collinear_columns(const Sample& sample, const Columns& columns, std::vector<ColumnProfile>& profiles) {
  std::vector<size_t> complete;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (std::ranges::none_of(columns, [&](size_t j) { return std::isnan(sample.column(j)[i]); })) complete.push_back(i);
  }
  // With gaps, a few complete rows say nothing about the rest.
  if (complete.size() < std::min(sample.size(), columns.size() + 8)) return;
  // A few rows are enough to clear most data.
  const size_t stride = std::max<size_t>(complete.size() / (columns.size() + 16), 1);
  std::vector<size_t> few;
  for (size_t i = 0; i < complete.size(); i += stride) few.push_back(complete[i]);
  std::vector<bool> follows = follows_from_earlier(sample, columns, profiles, few);
  if (stride > 1 && std::find(follows.begin(), follows.end(), true) != follows.end()) {
    follows = follows_from_earlier(sample, columns, profiles, complete);
  }
  for (size_t j = 0; j < follows.size(); ++j) {
    ColumnProfile& profile = profiles[j];
    if (!follows[j] || profile.constant) continue;
    profile.collinear = true;
    profile.floor = std::max(kCollinearFloorShare * profile.local_spread, 1e3 * kEpsilon * std::abs(profile.centre));
  }
}

}  // namespace bellmix
