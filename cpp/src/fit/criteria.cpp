#include "bellmix/criteria.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"bic", "aic", "icl"};

}  // namespace

std::string_view to_string(Criterion criterion) { return kNames.at(static_cast<size_t>(criterion)); }

Criterion criterion_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) fail("criterion must be one of ", quoted_list(kNames), ", but is '", name, "'");
  return static_cast<Criterion>(found - kNames.begin());
}

double bic(double log_likelihood, size_t n_parameters, double n_samples) {
  return real(n_parameters) * std::log(n_samples) - 2 * log_likelihood;
}

double aic(double log_likelihood, size_t n_parameters) { return 2 * real(n_parameters) - 2 * log_likelihood; }

std::vector<size_t> ranking(std::span<const Standing> standings) {
  std::vector<size_t> order = first_indices(standings.size());
  std::ranges::stable_sort(order, [&](size_t a, size_t b) { return standings[a].beats(standings[b]); });
  return order;
}

}  // namespace bellmix
