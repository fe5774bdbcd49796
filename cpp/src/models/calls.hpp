#pragma once

// What the public methods of distributions share.

#include <cstdint>
#include <span>

#include "bellmix/distribution.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bellmix {

void check_columns(const Distribution& distribution, const DataView& x);

// The same circular law on a turn that starts elsewhere.
Distribution on_turn(const Distribution& component, const Turn& turn);

// Calls draw(stream, first row, count) on pieces that fill `out`.
void draw_in_pieces(const Distribution& distribution, std::span<double> out, std::uint64_t seed,
                    FunctionRef<void(Stream, std::size_t, std::size_t)> draw);

}  // namespace bellmix
