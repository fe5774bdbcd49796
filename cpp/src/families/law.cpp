#include "families/law.hpp"

#include "support/errors.hpp"

namespace bellmix {

void Law::log_density(const double* /*x*/, size_t /*n*/, double* /*out*/) const {
  fail("this ", kind(), " has ", space_.dimension, " columns, so it takes rows, not single numbers");
}

}  // namespace bellmix
