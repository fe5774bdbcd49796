#pragma once

// What the public methods of distributions share.

#include <cstdint>
#include <span>

#include "bellmix/distribution.hpp"
#include "contracts/law.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bellmix {

void check_columns(const Distribution& distribution, const DataView& x);

// The same law with its angles on the given turns, one for each column. Throws if they differ in more than `low`.
Distribution moved_to_turns(const Distribution& distribution, const Turns& turns);
// The space of a mixture or product that holds a law on `inner`. Throws past the limit on nesting.
Space nested(Space inner);

// Calls draw(stream, first row, count) on pieces that fill `out`.
void draw_in_pieces(const Distribution& distribution, std::span<double> out, std::uint64_t seed,
                    FunctionRef<void(Stream, std::size_t, std::size_t)> draw);

}  // namespace bellmix
