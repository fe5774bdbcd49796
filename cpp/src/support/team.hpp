#pragma once

#include "support/function_ref.hpp"

namespace bellmix {

// That of the innermost ThreadScope, or 0.
int thread_limit();
int thread_count();
bool has_openmp();

// The cycles of work that repay one more thread.
double cycles_per_thread();

// Runs work() on this thread and on up to threads - 1 others, and waits for all. It must not throw.
void run_on_team(int threads, FunctionRef<void()> work);

}  // namespace bellmix
