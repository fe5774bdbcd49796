#pragma once

/// Fitting rows that are spread over processes or machines.
///
/// The fit sends requests, which are opaque bytes that hold a model. Each partition turns a request into an answer,
/// which holds statistics or a sample of rows, and answers combine. How they travel is up to the caller. Both ends must
/// run the same version of the library, and trust each other.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bellmix/fit.hpp"
#include "bellmix/select.hpp"

namespace bellmix {

struct Partitions {
  std::size_t columns = 0;
  /// False for a sequence of single values.
  bool is_table = true;
  /// Returns the answers of all partitions to a request, combined. It is called on the fit's own thread.
  std::function<std::string(const std::string& request)> ask;
};

struct Partition {
  DataView rows;
  /// The index of its first row among all rows.
  std::size_t first_row = 0;
  std::optional<DataView> weights = std::nullopt;
  /// False keeps to the calling thread, for callers that work on several partitions at once.
  bool use_threads = true;
  std::optional<DataView> labels = std::nullopt;
};

/// Both throw std::invalid_argument for bytes that are cut short or from another version, or rows of another width.
std::string answer(std::string_view request, const Partition& partition);
/// Of neighbouring partitions, or of runs of them that were combined before, in the order of their rows.
std::string combine(std::string_view request, std::span<const std::string> answers);

/// The same results as in memory, up to rounding. Weights and labels go with the partitions, not in the options.
/// Rows that change between requests are refused, at the cost of repeating one pass.
MixtureFit fit_mixture(const Partitions& x, std::size_t n_components, const FitOptions& options = {});
DistributionFit fit_distribution(std::string_view kind, const Partitions& x, const Parameters& given = {},
                                 std::vector<std::string> columns = {});
Selection select_mixture(const Partitions& x, const Candidates& candidates = {}, const FitOptions& options = {});

}  // namespace bellmix
