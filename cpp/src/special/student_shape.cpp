#include "special/student_shape.hpp"

#include <algorithm>
#include <utility>

#include "special/gamma.hpp"
#include "support/numbers.hpp"

namespace bellmix {

// Each expansion is slowest at the handover, and gets the terms that reach rounding there.
StudentShape student_shape(double df, double loc, double scale) {
  constexpr double kNegligible = 2e-17;
  const double eta = 1 / df;
  const double handover = std::min(df / 2, 6.25);
  StudentShape shape{loc, scale, eta, student_constant(eta, 1).value - kLogTwoPi / 2, handover, 1, 0, {1}, {}};

  const double share = eta / (1 + eta);
  const double z = handover * (1 + eta) / (1 + handover * eta);
  double power = 1;
  for (size_t& n = shape.series_terms; n < StudentShape::kSeriesTerms; ++n) {
    if (n % 2 == 0 && shape.series[n - 1] * power < kNegligible) break;
    shape.series[n] = shape.series[n - 1] * ((0.5 + real(n - 1) * share) / (0.5 + real(n)));
    power *= z;
  }

  // Successive convergents differ by the product of the numerators, over that of the last two denominators.
  double numerators = 1;
  std::pair denominators(1.0, 1.0);
  size_t& j = shape.fraction_terms;
  for (; j < StudentShape::kFractionTerms && numerators > kNegligible * denominators.first * denominators.second; ++j) {
    const double before = 1 + real(2 * j) * eta;
    shape.fraction[j] = (1 + real(j) * eta) / before * (real(j + 1) / (before + 2 * eta));
    const double numerator = shape.fraction[j] * (1 / handover);
    numerators *= numerator;
    denominators = {denominators.second, denominators.second + numerator * denominators.first};
  }
  return shape;
}

}  // namespace bellmix
