#pragma once

#include "contracts/law.hpp"
#include "support/parallel.hpp"

namespace bellmix {

// Writes bounds on the quantiles of masses in [0, 1/2] on one side, and first guesses.
using Bracket = FunctionRef<void(Side, const double* p, size_t n, double* low, double* high, double* guess)>;

// Inverts a law's tail by Newton's method, inside brackets that bisection closes whenever Newton falters. A mass over
// 1/2 is found from the other side, where it keeps its digits.
void invert_tail(const Law& law, Side side, const double* p, size_t n, double* out, Bracket bracket);

}  // namespace bellmix
