#pragma once

/// Comparing fits.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace bellmix {

enum class Criterion : std::uint8_t { bic, aic, icl };

/// "bic", "aic" or "icl".
std::string_view to_string(Criterion criterion);
/// Throws std::invalid_argument for any other name.
Criterion criterion_named(std::string_view name);

/// n_parameters log(n_samples) - 2 log_likelihood, for a total log-likelihood. Lower is better.
double bic(double log_likelihood, std::size_t n_parameters, double n_samples);
/// 2 n_parameters - 2 log_likelihood. Lower is better.
double aic(double log_likelihood, std::size_t n_parameters);

/// What fits of the same data are ranked by.
struct Standing {
  std::size_t collapsed = 0;  ///< The number of such components. Fewer always wins: their likelihood is spurious.
  double score = 0;           ///< Higher is better: a log-likelihood, or minus a criterion.

  bool beats(const Standing& other, double margin = 0) const {
    return collapsed != other.collapsed ? collapsed < other.collapsed : score > other.score + margin;
  }
};

/// Indices, the best first. Equals keep their order. No score may be NaN.
std::vector<std::size_t> ranking(std::span<const Standing> standings);

}  // namespace bellmix
