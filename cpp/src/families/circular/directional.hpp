#pragma once

// The family of von Mises and von Mises-Fisher components.

#include <array>

#include "contracts/family.hpp"

namespace bellmix {

inline constexpr std::array kDirectionalRoles = {ParameterRole{"loc", Role::location},
                                                 ParameterRole{"kappa", Role::concentration}};

std::unique_ptr<Family> make_directional(const GroupPointer& group, size_t components);
double directional_search_cost(const Group& group, size_t components);

}  // namespace bellmix
