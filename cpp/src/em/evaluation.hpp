#pragma once

namespace bellmix {

// How good a model is on some rows. The driver and the search compare nothing else.
struct Evaluation {
  double log_likelihood = 0;
  double penalty = 0;
  double error = 0;  // a bound on that of value(), from rounding or approximation

  double value() const { return log_likelihood - penalty; }
};

}  // namespace bellmix
