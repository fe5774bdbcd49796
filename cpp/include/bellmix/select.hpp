#pragma once

#include <string>
#include <vector>

#include "bellmix/criteria.hpp"
#include "bellmix/fit.hpp"

namespace bellmix {

/// The models to compare: every count, with every family and every form that applies to it.
struct Candidates {
  /// Empty tries 1 to 9, but at most one for each three rows, and goes on while the criterion still clearly falls.
  std::vector<std::size_t> n_components = {};
  std::vector<std::string> families = {};             ///< Empty takes the one in the options.
  std::vector<CovarianceType> covariance_types = {};  ///< Likewise. The next two functions give the usual lists.
  Criterion criterion = Criterion::bic;
  std::vector<std::size_t> ranks = {};  ///< Of the factor form. Empty takes the one in the options.
};

/// mclust's 14 forms in its order, or the two that differ on one column.
std::vector<CovarianceType> mclust_forms(std::size_t columns);
/// The eight of those that no change of a column's unit affects.
std::vector<CovarianceType> unit_free_forms(std::size_t columns);

struct Selection {
  std::vector<MixtureFit> fits;  ///< By family, then form, then rank, then rising count.
  std::size_t best = 0;          ///< The index of the lowest criterion. A collapsed fit never beats a sound one.
  std::vector<std::size_t> ranking = {};  ///< All the indices, the best first.
  std::vector<FitOptions> options = {};   ///< Of each fit: without those that only other families take.
  /// The counts were left to the library, and the criterion still fell at kMaxSelectedComponents.
  bool is_cut_short = false;
};

/// Every candidate gets a short search, and those near the best criterion get the full search of fit_mixture.
/// An option that only some of the families take is left out of the others. A callback that asks to stop ends the
/// candidate that it was called for. It throws as fit_mixture does, and for `init`.
Selection select_mixture(const DataArgument& x, const Candidates& candidates = {}, const FitOptions& options = {});

}  // namespace bellmix
