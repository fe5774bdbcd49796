#pragma once

/// What the library throws.
///
/// - std::invalid_argument: the call is at fault. The message names the argument, and the row or column.
/// - NumericalError: the call is valid, but float64 could not carry it out.
/// - std::filesystem::filesystem_error and std::bad_alloc, as usual, and whatever your own callbacks throw.
///
/// A fit that does not converge, or whose components collapse, is a result and not an error. No call that throws
/// changes a distribution or a file, but what it has written to `out` is unspecified.

#include <stdexcept>

namespace bellmix {

class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bellmix
