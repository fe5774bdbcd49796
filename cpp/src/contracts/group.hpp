#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bellmix/distribution.hpp"
#include "contracts/descriptor.hpp"
#include "contracts/form.hpp"
#include "data/profile.hpp"

namespace bellmix {

// Plain data, so that it travels as bytes.
struct GroupSettings {
  bool multivariate = false;
  bool tied_df = false;
  double reg_covar = 0;
};

// A group of columns, and how one family models them.
struct Group {
  const FamilyDescriptor* family;
  Columns columns;
  std::vector<ColumnProfile> profiles = {};  // one for each column
  const FormDescriptor* form = nullptr;      // if the family has forms
  GroupSettings settings = {};
  std::optional<Distribution> given = std::nullopt;  // for a family that estimates nothing: a mixture of its components

  const Kind& kind() const { return settings.multivariate ? family->table : family->sequence; }
  bool is_spherical() const { return form != nullptr && form->traits.spherical; }
  bool is_tied() const { return form != nullptr && form->traits.tied; }
  bool has_correlations() const { return form != nullptr && form->traits.correlated && columns.size() > 1; }
};

using GroupPointer = std::shared_ptr<const Group>;

}  // namespace bellmix
