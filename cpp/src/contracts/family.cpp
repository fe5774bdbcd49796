#include "contracts/family.hpp"

#include "support/arguments.hpp"

namespace bellmix {

void Family::assign_all(std::span<const Parameters> parameters, const double* /*weights*/) {
  for (size_t k = 0; k < parameters.size(); ++k) {
    for (const ParameterRole& own : kind().parameters) assign(k, parameter_named(parameters[k], own.name));
  }
}

size_t Family::count_free(size_t parameter) const {
  size_t count = 0;
  for (size_t k = 0; k < components(); ++k) count += is_held(k, parameter) ? 0 : 1;
  return count;
}

}  // namespace bellmix
