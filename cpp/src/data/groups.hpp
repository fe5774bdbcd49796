#pragma once

// Rows divided into groups, for one fit each.

#include <string_view>
#include <vector>

#include "bellmix/options.hpp"
#include "data/observations.hpp"

namespace bellmix {

// The rows of each group from 0 to the highest. `name` is that of `keys` in a message.
std::vector<std::vector<size_t>> rows_by_group(const DataView& keys, size_t rows, std::string_view name);

// A copy of some rows, with the options that go with them.
class GroupRows {
 public:
  GroupRows(const DataView& x, const std::vector<size_t>& rows, FitOptions options);
  GroupRows(const GroupRows&) = delete;
  GroupRows& operator=(const GroupRows&) = delete;

  const DataView& x() const { return x_; }
  const FitOptions& options() const { return options_; }

 private:
  std::vector<double> records_;
  DataView x_;
  FitOptions options_;
};

}  // namespace bellmix
