#include "data/summary.hpp"

#include <algorithm>
#include <cmath>

#include "data/block.hpp"
#include "support/parallel.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Raises the unit of the weight sums to `largest`.
void rescale_weights(Summary::Counts& counts, double largest) {
  if (!(largest > counts.largest_weight)) return;
  const double ratio = counts.largest_weight / largest;
  counts.weight_sum *= ratio;
  counts.weight_squares *= ratio * ratio;
  counts.largest_weight = largest;
}

void count_rows(const Block& block, const double* weights, Summary::Counts& counts) {
  if (weights == nullptr && !block.may_have_empty_rows()) {
    counts.usable_rows += block.rows();
    return;
  }
  for (size_t i = 0; i < block.rows(); ++i) {
    const double weight = weights != nullptr ? weights[i] : 1;
    if (!(weight >= 0 && weight < kInf)) {
      counts.first_bad_weight = std::min(counts.first_bad_weight, counts.rows + i);
    } else if (!block.is_empty(i)) {
      rescale_weights(counts, weight);
      const double relative = weight / std::max(counts.largest_weight, std::numeric_limits<double>::denorm_min());
      counts.usable_rows += weight > 0 ? 1 : 0;
      if (weight > 0) counts.least_weight = std::min(counts.least_weight, weight);
      counts.weight_sum += relative;
      counts.weight_squares += relative * relative;
      counts.whole_weights = counts.whole_weights && weight < 0x1p53 && weight == real(static_cast<size_t>(weight));
    }
  }
}

void count_labels(const Observations& rows, size_t first, const Block& block, Summary::Counts& counts) {
  for (size_t i = 0; i < block.rows(); ++i) {
    const double label = (*rows[Channel::labels])(first + i);
    if (std::isnan(label) || label == -1) continue;
    if (!(label >= 0 && label < 1e9 && label == std::floor(label))) {
      counts.first_bad_label = std::min(counts.first_bad_label, counts.rows + i);
    } else if (!block.is_empty(i) && rows.weight(first + i) > 0) {
      ++counts.labelled_rows;
      counts.label_limit = std::max(counts.label_limit, static_cast<size_t>(label) + 1);
    }
  }
}

void locate_infinity(const double* x, size_t rows, Summary& summary) {
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < summary.columns.size(); ++j) {
      if (!std::isinf(x[j * kBlockRows + i])) continue;
      summary.counts.first_infinite_row = summary.counts.rows + i;
      summary.counts.infinite_column = j;
      return;
    }
  }
}

// Rows that only some families refuse. Each search ends at its first find.
void locate_odd_rows(const Block& block, const double* x, bool has_gaps, Summary& summary) {
  Summary::Counts& counts = summary.counts;
  const auto cells = [&](size_t i, auto test) {
    size_t j = 0;
    while (j < summary.columns.size() && test(x[j * kBlockRows + i])) ++j;
    return j == summary.columns.size();
  };
  for (size_t i = 0; i < block.rows() && counts.first_zero_row == Summary::kNoRow && summary.columns.size() > 1; ++i) {
    if (x[i] == 0 && cells(i, [](double cell) { return cell == 0; })) counts.first_zero_row = counts.rows + i;
  }
  for (size_t i = 0; i < block.rows() && counts.first_non_binary_row == Summary::kNoRow; ++i) {
    if (!cells(i, [](double cell) { return !(std::abs(cell * (cell - 1)) > 0); }))
      counts.first_non_binary_row = counts.rows + i;
  }
  for (size_t i = 0; i < block.rows() && counts.first_incomplete_row == Summary::kNoRow && has_gaps; ++i) {
    if (!block.is_empty(i) && !cells(i, [](double cell) { return !std::isnan(cell); }))
      counts.first_incomplete_row = counts.rows + i;
  }
}

Summary summarise_chunk(const Observations& rows, size_t begin, size_t end) {
  const size_t width = rows.values().columns();
  Summary summary{{.weighted = rows.is_weighted()}, std::vector<ColumnRange>(width)};
  const std::vector<size_t> columns = first_indices(width);
  const std::vector<double> ones(width, 1.0);
  const Scratch x((width + 1) * kBlockRows);
  for (size_t first = begin; first < end; first += kBlockRows) {
    const size_t count = std::min(kBlockRows, end - first);
    const double* weights = rows.is_weighted() ? rows.load_weights(first, count, &x[width * kBlockRows]) : nullptr;
    Block block(rows, first, count, weights);
    locate_odd_rows(block, x.data(), block.load(columns, ones.data(), x.data(), kNaN), summary);
    bool infinite = false;
    for (size_t j = 0; j < width; ++j) {
      ColumnRange& range = summary.columns[j];
      range.count += kernels().extend_range(&x[j * kBlockRows], count, &range.low, &range.high);
      infinite = infinite || range.low == -kInf || range.high == kInf;
    }
    if (infinite && summary.counts.first_infinite_row == Summary::kNoRow) locate_infinity(x.data(), count, summary);
    count_rows(block, weights, summary.counts);
    if (rows.has_labels()) count_labels(rows, first, block, summary.counts);
    summary.counts.rows += count;
  }
  return summary;
}

}  // namespace

void Summary::merge(const Summary& later) {
  Counts other = later.counts;
  if (counts.first_infinite_row == kNoRow) counts.infinite_column = other.infinite_column;
  for (const auto first : {&Counts::first_infinite_row, &Counts::first_bad_weight, &Counts::first_zero_row,
                           &Counts::first_non_binary_row, &Counts::first_incomplete_row, &Counts::first_bad_label}) {
    if (counts.*first == kNoRow && other.*first != kNoRow) counts.*first = counts.rows + other.*first;
  }
  counts.rows += other.rows;
  counts.labelled_rows += other.labelled_rows;
  counts.label_limit = std::max(counts.label_limit, other.label_limit);
  counts.usable_rows += other.usable_rows;
  counts.whole_weights = counts.whole_weights && other.whole_weights;
  rescale_weights(counts, other.largest_weight);
  rescale_weights(other, counts.largest_weight);
  counts.least_weight = std::min(counts.least_weight, other.least_weight);
  counts.weight_sum += other.weight_sum;
  counts.weight_squares += other.weight_squares;
  for (size_t j = 0; j < columns.size(); ++j) {
    const ColumnRange& range = later.columns[j];
    columns[j] = {std::min(columns[j].low, range.low), std::max(columns[j].high, range.high),
                  columns[j].count + range.count};
  }
}

Summary summarise(const Observations& rows) {
  const size_t n = rows.size();
  const size_t width = rows.values().columns();
  const size_t chunk = round_up(std::max(n / 256, 50'000 / width + 1), kBlockRows);
  if (n <= chunk) return summarise_chunk(rows, 0, n);
  std::vector<Summary> parts(divide_up(n, chunk));
  parallel_for(parts.size(), real(n * width),
               [&](size_t i) { parts[i] = summarise_chunk(rows, i * chunk, std::min(n, (i + 1) * chunk)); });
  for (size_t i = 1; i < parts.size(); ++i) parts[0].merge(parts[i]);
  return std::move(parts[0]);
}

}  // namespace bellmix
