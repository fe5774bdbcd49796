#pragma once

#include <cstdint>
#include <vector>

#include "data/observations.hpp"

namespace bellmix {

struct ColumnRange {
  double low = kInf;
  double high = -kInf;
  double count = 0;
};

// What one look at all rows finds. Rows of zero weight are left out of everything but `rows`.
struct Summary {
  static constexpr size_t kNoRow = SIZE_MAX;

  struct Counts {
    size_t rows = 0;
    size_t usable_rows = 0;  // with some weight and some observed cell
    size_t first_infinite_row = kNoRow;
    size_t infinite_column = 0;
    size_t first_bad_weight = kNoRow;
    size_t first_non_binary_row = kNoRow;
    size_t first_zero_row = kNoRow;
    size_t first_incomplete_row = kNoRow;  // with some cells missing, but not all
    size_t first_bad_label = kNoRow;
    size_t labelled_rows = 0;  // of the usable ones
    size_t label_limit = 0;    // one more than the highest label of those
    bool weighted = false;
    bool whole_weights = true;
    double least_weight = kInf;  // that is not 0
    // The two sums are in units of the largest weight, so that they cannot overflow.
    double largest_weight = 0;
    double weight_sum = 0;
    double weight_squares = 0;
  } counts;
  std::vector<ColumnRange> columns;

  // `later` summarises the rows that follow these.
  void merge(const Summary& later);
};

Summary summarise(const Observations& rows);

}  // namespace bellmix
