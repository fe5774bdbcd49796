#pragma once

#include "contracts/law.hpp"

namespace bellmix {

LawPointer make_normal(const Parameters& parameters);
LawPointer make_student(const Parameters& parameters);
LawPointer make_multivariate_normal(const Parameters& parameters);
LawPointer make_multivariate_student(const Parameters& parameters);
LawPointer make_factor_normal(const Parameters& parameters);
LawPointer make_factor_student(const Parameters& parameters);

}  // namespace bellmix
