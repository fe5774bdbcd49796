#include "contracts/family.hpp"

#include "support/arguments.hpp"

namespace bellmix {

void Family::assign_all(std::span<const Parameters> parameters, const double* /*weights*/) {
  for (size_t k = 0; k < parameters.size(); ++k) {
    for (const ParameterRole& own : kind().parameters) assign(k, parameter_named(parameters[k], own.name));
  }
}

std::vector<std::vector<double>> Family::shrinkage(FamilySums /*raw*/, std::span<const Treatment> treatments) const {
  std::vector<std::vector<double>> all;
  for (const Treatment& treatment : treatments) all.emplace_back(treatment.is_shrunk ? 1 : 0, 0.0);
  return all;
}

bool Family::holds_scale(size_t k) const {
  for (size_t i = 0; i < kind().parameters.size(); ++i) {
    const Role role = kind().parameters[i].role;
    if ((is_scale(role) || role == Role::concentration) && is_held(k, i)) return true;
  }
  return false;
}

size_t Family::count_free(size_t parameter) const {
  size_t count = 0;
  for (size_t k = 0; k < components(); ++k) count += is_held(k, parameter) ? 0 : 1;
  return count;
}

}  // namespace bellmix
