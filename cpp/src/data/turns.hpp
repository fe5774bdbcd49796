#pragma once

// Where a turn starts, and angles within it.

#include <string_view>

#include "bellmix/parameters.hpp"

namespace bellmix {

// "period" and "low", where present.
Circle circle_in(const Parameters& parameters);
Parameters with_circle(Parameters parameters, const Circle& circle);
// Fills in what the user left unset. `largest` is the size of the largest angle, which `what` names.
Turn resolve_turn(const Circle& circle, double largest, bool centred, std::string_view what);
Turn turn_about(double loc, const Circle& circle);
double wrapped(double angle, const Turn& turn);
// The same for a computed direction: one that rounding alone puts below `low` is `low`, not almost a turn above it.
// The shorter the resultant, the more rounding moves its direction.
double without_rounding_below(double angle, const Turn& turn, double length = 1);

}  // namespace bellmix
