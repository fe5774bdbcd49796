#pragma once

#include "contracts/law.hpp"

namespace bellmix {

// Built on first use. Neighbouring components of one family share a term.
const Scorer& scorer_of(const Law& law);

}  // namespace bellmix
