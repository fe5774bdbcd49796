#pragma once

/// Classification by one mixture for each class.

#include <vector>

#include "bellmix/select.hpp"

namespace bellmix {

struct ClassesFit {
  /// Component c is the mixture of class c, and its weight is that class's share of the rows. So `predict` classifies.
  /// Where a class or one of its components has no spread in a column, it has that of one more row here, at the pooled
  /// variance within classes. Otherwise the least difference there would rule the class out.
  Mixture model;
  std::vector<MixtureFit> fits;  ///< The best of each class's selection.
};

/// `classes` has a whole number from 0 for each row, and every class up to the highest must have a usable row.
/// Counts of components beyond a class's rows are left out. It throws as select_mixture does, naming the class.
ClassesFit fit_classes(const DataArgument& x, const DataArgument& classes, const Candidates& candidates = {},
                       const FitOptions& options = {});

}  // namespace bellmix
