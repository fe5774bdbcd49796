#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "bellmix/distribution.hpp"
#include "contracts/conjugate.hpp"
#include "contracts/descriptor.hpp"
#include "contracts/form.hpp"
#include "data/profile.hpp"

namespace bellmix {

// What a run maximises.
enum class Objective : std::uint8_t {
  likelihood,
  score,        // the bounded one of the search
  finish,       // the likelihood, with rounded columns floored and with the group's shrinkage
  variational,  // the lower bound under conjugate priors
};

// Plain data, so that it travels as bytes.
struct GroupSettings {
  bool multivariate = false;
  bool tied_df = false;
  double reg_covar = 0;
  DfBounds df_bounds = {};
  Objective objective = Objective::likelihood;
  size_t rank = 0;
};

// A group of columns, and how one family models them.
struct Group {
  const FamilyDescriptor* family;
  Columns columns;
  std::vector<ColumnProfile> profiles = {};  // one for each column
  const FormDescriptor* form = nullptr;      // if the family has forms
  GroupSettings settings = {};
  std::optional<Distribution> given = std::nullopt;  // for a family that estimates nothing: a mixture of its components
  // For each component that keeps the prior, what Family::shrinkage gave. No pass needs it, so it does not travel.
  std::vector<std::vector<double>> shrinkage = {};

  // Beside a floor or a blur, ever heavier tails would gain from the ties. These components keep those of the score.
  std::vector<size_t> kept_tails = {};
  std::shared_ptr<const ComponentPrior> conjugate = nullptr;

  bool keeps_tail(size_t k) const {
    return std::ranges::find(kept_tails, k) != kept_tails.end() || (settings.tied_df && !kept_tails.empty());
  }
  bool has_prior() const { return settings.objective == Objective::score || conjugate || !shrinkage.empty(); }
  // The least deviation in a column.
  double floor(size_t j) const {
    // A Cauchy law must be this much wider than a Gaussian to gain as little from sitting on a grid's points.
    constexpr double kHeavyTailed = 1.25;
    if (settings.objective != Objective::finish) return profiles[j].floor;
    return std::max(profiles[j].floor, profiles[j].ties.least_deviation * (family->has(Role::tail) ? kHeavyTailed : 1));
  }
  const Kind& kind() const { return settings.multivariate ? family->table : family->sequence; }
  bool is_spherical() const { return form != nullptr && form->traits.spherical; }
  bool has_one_unit() const { return form != nullptr && !form->traits.follows_units; }
  // In one column, a matrix has nothing but its volume.
  bool is_tied() const {
    return form != nullptr && (columns.size() > 1 ? form->traits.tied : form->has_equal_volumes());
  }
  bool is_linked() const { return form != nullptr && form->is_linked() && columns.size() > 1; }
  // Whether a component has a whole matrix.
  bool has_correlations() const {
    return form != nullptr && form->traits.correlated && !form->traits.low_rank && columns.size() > 1;
  }
};

using GroupPointer = std::shared_ptr<const Group>;

}  // namespace bellmix
