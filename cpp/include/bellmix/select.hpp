#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bellmix/fit.hpp"

namespace bellmix {

enum class Criterion : std::uint8_t { bic, aic, icl };

/// The models to compare: every count, with every family and every form that applies to it.
struct Candidates {
  std::vector<std::size_t> n_components = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  std::vector<std::string> families = {};             ///< Empty takes the one in the options.
  std::vector<CovarianceType> covariance_types = {};  ///< Likewise.
  Criterion criterion = Criterion::bic;
};

struct Selection {
  std::vector<MixtureFit> fits;  ///< By family, then form, then rising count.
  std::size_t best = 0;          ///< The index of the lowest criterion. A collapsed fit never beats a sound one.
  std::vector<FitOptions> options = {};  ///< Of each fit: without those that only other families take.
};

/// Every candidate gets a short search, and those near the best criterion get the full search of fit_mixture.
Selection select_mixture(const DataView& x, const Candidates& candidates = {}, const FitOptions& options = {});

}  // namespace bellmix
