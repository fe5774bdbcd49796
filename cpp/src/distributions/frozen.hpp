#pragma once

#include "contracts/descriptor.hpp"

namespace bellmix {

// The components of a group's given mixture, of any classes, as a family that estimates nothing. It serves for
// refitting the weights alone.
extern const FamilyDescriptor kFrozen;

}  // namespace bellmix
