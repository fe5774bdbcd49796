#pragma once

// The kernels include this, so it holds no inline code.

namespace bellmix {

// Throws if the call was interrupted, or if another of its threads failed. It costs a look at the clock. Any stretch of
// work that can last over about 50 ms must pass one.
void checkpoint();

}  // namespace bellmix
