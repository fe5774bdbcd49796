#pragma once

#include <cstddef>
#include <span>

#include "support/checkpoint.hpp"
#include "support/function_ref.hpp"

namespace bellmix {

// Equal for the threads that share one call's work, and null for a thread that works alone.
const void* current_team();

// Waits for other threads of this call to make done() true. It passes checkpoints.
void wait_until(FunctionRef<bool()> done);

// Runs task(0) to task(count - 1), on several threads if `cycles`, a rough total cost, repays them. A nested call gets
// the threads that the outer one leaves idle. The first exception stops the rest and reaches the caller, and so does an
// interrupt.
void parallel_for(std::size_t count, double cycles, FunctionRef<void(std::size_t)> task);

// The same for many small items, which task(first, end) takes a few hundred at a time.
void parallel_ranges(std::size_t count, double cycles_each, FunctionRef<void(std::size_t, std::size_t)> task);

// Sets `total` to the sum of what add(chunk, sums) adds to zeroed sums. Chunks are merged in order as they finish, so
// the thread count changes no bit, and only a few are held at once.
void parallel_sum(std::size_t chunks, double cycles, std::span<double> total,
                  FunctionRef<void(std::size_t, double*)> add);

}  // namespace bellmix
