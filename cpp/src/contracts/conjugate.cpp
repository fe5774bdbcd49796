#include "contracts/conjugate.hpp"

#include <cmath>

#include "special/gamma.hpp"

namespace bellmix {

double ComponentPrior::log_factor(double mean_count, double matrix_count) const {
  const double freedom = df + matrix_count;
  const double each = std::log(freedom / 2) + 1 / (mean_rows + mean_count);
  double sum = 0;
  for (size_t j = 0; j < mean.size(); ++j) sum += digamma((freedom - real(j)) / 2) - each;
  return sum / 2;
}

WeightPosterior::WeightPosterior(WeightPrior kind, double concentration, std::span<const double> rows)
    : own_(rows.begin(), rows.end()), rest_(kind == WeightPrior::dirichlet_process ? rows.size() : 0) {
  double later = 0;
  for (size_t k = rest_.size(); k-- > 0; later += rows[k]) rest_[k] = concentration + later;
  for (double& count : own_) count += rest_.empty() ? concentration : 1;
}

std::vector<double> WeightPosterior::means() const {
  std::vector<double> shares = own_;
  double left = 1;
  for (size_t k = 0; k < rest_.size(); ++k) {
    shares[k] *= left / (own_[k] + rest_[k]);
    left *= rest_[k] / (own_[k] + rest_[k]);
  }
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<double> WeightPosterior::mean_logs() const {
  std::vector<double> logs(own_.size());
  double left = rest_.empty() ? -digamma(std::reduce(own_.begin(), own_.end())) : 0;
  for (size_t k = 0; k < logs.size(); ++k) {
    if (!rest_.empty()) left -= digamma(own_[k] + rest_[k]);
    logs[k] = left + digamma(own_[k]);
    if (!rest_.empty()) left += digamma(rest_[k]);
  }
  return logs;
}

double WeightPosterior::log_normaliser() const {
  double sum = rest_.empty() ? -log_gamma(std::reduce(own_.begin(), own_.end())) : 0;
  for (size_t k = 0; k < own_.size(); ++k)
    sum += log_gamma(own_[k]) + (rest_.empty() ? 0 : log_gamma(rest_[k]) - log_gamma(own_[k] + rest_[k]));
  return sum;
}

}  // namespace bellmix
