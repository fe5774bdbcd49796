#include "em/specification.hpp"

#include <algorithm>
#include <stdexcept>

namespace bellmix {
namespace {

bool is_for_one(const HeldParameter& held) { return held.component != HeldParameter::kEveryComponent; }

}  // namespace

bool Specification::holds_for_one() const { return !held_weights.empty() || std::ranges::any_of(held, is_for_one); }

Specification Specification::with_components(size_t count) const {
  Specification other{count, groups};
  std::ranges::remove_copy_if(held, std::back_inserter(other.held), is_for_one);
  return other;
}

Specification Specification::with_objective(Objective objective) const {
  Specification other = *this;
  for (GroupPointer& group : other.groups) {
    Group changed = *group;
    changed.settings.objective = objective;
    changed.shrinkage.clear();
    group = std::make_shared<const Group>(std::move(changed));
  }
  return other;
}

const ColumnProfile& Specification::profile(size_t column) const {
  for (const GroupPointer& group : groups) {
    const auto place = std::ranges::lower_bound(group->columns, column);
    if (place != group->columns.end() && *place == column)
      return group->profiles[static_cast<size_t>(place - group->columns.begin())];
  }
  throw std::out_of_range("no group has this column");
}

}  // namespace bellmix
