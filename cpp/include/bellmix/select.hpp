#pragma once

#include <string>
#include <vector>

#include "bellmix/criteria.hpp"
#include "bellmix/fit.hpp"

namespace bellmix {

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
  std::vector<std::size_t> ranking = {};  ///< All the indices, the best first.
  std::vector<FitOptions> options = {};   ///< Of each fit: without those that only other families take.
};

/// Every candidate gets a short search, and those near the best criterion get the full search of fit_mixture.
/// An option that only some of the families take is left out of the others. A callback that asks to stop ends the
/// candidate that it was called for. It throws as fit_mixture does, and for `init` or an empty list of counts.
Selection select_mixture(const DataArgument& x, const Candidates& candidates = {}, const FitOptions& options = {});

}  // namespace bellmix
