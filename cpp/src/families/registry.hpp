#pragma once

// Every family, class of distribution and form. Each look-up throws, with the choices, for one that is unknown.

#include <span>
#include <string_view>

#include "contracts/descriptor.hpp"
#include "contracts/form.hpp"

namespace bellmix {

std::span<const FamilyDescriptor* const> all_families();
const FamilyDescriptor& family_named(std::string_view name);
// The family itself, or its stand-in for that form.
const FamilyDescriptor* family_under(const FamilyDescriptor* family, const FormDescriptor* form);
const FamilyDescriptor& family_of_kind(std::string_view kind);
const Kind& kind_named(std::string_view kind);

std::span<const FormDescriptor* const> all_forms();
const FormDescriptor& form_of(CovarianceType type);

}  // namespace bellmix
