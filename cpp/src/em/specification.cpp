#include "em/specification.hpp"

#include <algorithm>

namespace bellmix {
namespace {

bool is_for_one(const HeldParameter& held) { return held.component != HeldParameter::kEveryComponent; }

}  // namespace

bool Specification::singles_out_components() const {
  return !held_weights.empty() || std::ranges::any_of(held, is_for_one);
}

Specification Specification::with_components(size_t count) const {
  Specification other{count, groups};
  std::ranges::remove_copy_if(held, std::back_inserter(other.held), is_for_one);
  return other;
}

Specification Specification::in_form(const FormDescriptor& form) const {
  Specification other = *this;
  for (GroupPointer& group : other.groups) {
    if (group->form == nullptr) continue;
    Group changed = *group;
    changed.form = &form;
    group = std::make_shared<const Group>(std::move(changed));
  }
  std::erase_if(other.held, [&](const HeldParameter& own) {
    return groups[own.group]->form != nullptr && is_scale(groups[own.group]->kind().role_of(own.value.name));
  });
  return other;
}

}  // namespace bellmix
