#pragma once

#include "em/quasi_newton.hpp"
#include "em/source.hpp"

namespace bellmix {

// The one EM driver: a run from one start, which can be paused. It knows nothing of families or threads.
class Ascent {
 public:
  // Makes the first pass. The source must outlive the run.
  Ascent(Model start, const Source& source, bool accelerate);

  void step();

  const Model& model() const { return model_; }
  const Statistics& statistics() const { return statistics_; }
  const Evaluation& evaluation() const { return evaluation_; }
  size_t iterations() const { return iterations_; }
  size_t passes() const { return passes_; }
  // An estimate of how far the value will still rise. It must stay low for two steps to count.
  double remaining_gain() const { return remaining_gain_; }
  // How far the last step lowered the value beyond its error, though it was EM's own. That ends an accelerated run.
  double fall() const { return fall_; }
  // The next step would leave the range of float64, so the run stays where it was.
  bool has_failed() const { return has_failed_; }

 private:
  bool try_point(const std::vector<double>& coordinates);
  bool try_along(const std::vector<double>& direction, double length);
  bool extrapolate();
  bool plain_step();
  bool is_crisp_and_wide() const;
  bool is_fixed_point() const;
  void plan(bool moved);
  void record_estimate(double estimate, bool certain);

  Model model_;
  const Source* source_;
  bool accelerate_;
  Statistics statistics_;
  Evaluation evaluation_;
  Statistics trial_statistics_;
  Evaluation trial_evaluation_;
  std::vector<double> trial_;

  QuasiNewton quasi_newton_;
  QuasiNewton::Point here_;
  QuasiNewton::Point before_;
  std::vector<double> direction_;
  double reach_ = 4;    // the most EM steps that one extrapolation may be worth
  double stretch_ = 1;  // grows while the likelihood curves upwards

  size_t iterations_ = 0;
  size_t passes_ = 0;
  bool is_fixed_ = false;
  bool has_failed_ = false;
  double fall_ = 0;
  double last_gain_ = kInf;
  double last_estimate_ = kInf;
  double remaining_gain_ = kInf;
};

}  // namespace bellmix
