// Independent binary columns: the law and its family.

#include <algorithm>
#include <array>
#include <cmath>

#include "contracts/family.hpp"
#include "contracts/law.hpp"
#include "data/overview.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

const std::vector<double>& probabilities(const Parameter& parameter) {
  for (const double p : finite_vector(parameter)) {
    if (p < 0 || p > 1) fail("p must lie in [0, 1], but has ", p);
  }
  return parameter.values;
}

Parameter named_p(const std::vector<double>& p, bool multivariate) {
  return multivariate ? Parameter("p", p) : Parameter("p", p[0]);
}

class BernoulliLaw final : public Law {
 public:
  explicit BernoulliLaw(const Parameter& p) : Law({p.values.size(), !p.shape.empty()}), p_(probabilities(p)) {}

  std::string_view kind() const override { return "Bernoulli"; }
  bool has_independent_columns() const override { return true; }
  Parameters parameters() const override { return {named_p(p_, space().multivariate)}; }

  void draw(Stream stream, size_t n, double* out) const override {
    kernels().uniform_draws(stream.key(), n * p_.size(), out);
    for (size_t i = 0; i < n; ++i, out += p_.size()) {
      for (size_t j = 0; j < p_.size(); ++j) out[j] = out[j] < p_[j] ? 1 : 0;
    }
  }

  void log_density(const double* x, size_t n, double* out) const override {
    if (space().multivariate) return Law::log_density(x, n, out);
    const double one = std::log(p_[0]);
    const double zero = std::log1p(-p_[0]);
    std::transform(x, x + n, out,
                   [&](double at) { return at == 1 ? one : (at == 0 ? zero : (std::isnan(at) ? at : -kInf)); });
  }

  std::vector<double> mean() const override { return p_; }

  std::vector<double> covariance() const override { return uncorrelated_covariance(); }

  std::vector<double> variances() const override {
    std::vector<double> each = p_;
    for (double& p : each) p *= 1 - p;
    return each;
  }

  std::vector<double> mode() const override {
    std::vector<double> likeliest = p_;
    for (double& p : likeliest) p = p > 0.5 ? 1 : 0;
    return likeliest;
  }

  double entropy() const override {
    double sum = 0;
    for (const double p : p_) sum -= p > 0 && p < 1 ? p * std::log(p) + (1 - p) * std::log1p(-p) : 0;
    return sum;
  }

  Distribution marginal(const Columns& columns) const override {
    return Distribution(std::make_shared<BernoulliLaw>(named_p(picked(p_, columns), columns.size() > 1)));
  }

 private:
  std::vector<double> p_;
};

// Coordinates: log-odds. A block holds the indicators of ones and then of zeros, so that a gap is neither.
// Sums: the weighted counts of both.
class Bernoullis final : public Family {
 public:
  Bernoullis(const GroupPointer& group, size_t components)
      : Family(group, components, group->columns.size()),
        ones_(width(), 1.0),
        logs_(components * (2 * width() + 1), 0.0) {
    for (size_t i = 0; i < components * width(); ++i)
      at(0)[i] = log_odds(group->profiles[i % width()].centre, 1 - group->profiles[i % width()].centre);
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Bernoullis>(*this); }

  bool prepare() override {
    has_certainty_ = false;
    for (size_t k = 0; k < components(); ++k) {
      for (size_t j = 0; j < width(); ++j) {
        double& odds = at(k)[j];
        if (!is_held(k, 0)) odds = std::clamp(odds, -kBound, kBound);
        const bool certain = std::abs(odds) >= kCertain;
        const double likelier = -std::log1p(std::exp(-std::abs(odds)));
        logs_[2 * k * width() + j + (odds > 0 ? 0 : width())] = likelier;
        logs_[2 * k * width() + j + (odds > 0 ? width() : 0)] = certain ? kImpossible : likelier - std::abs(odds);
        has_certainty_ = has_certainty_ || certain;
      }
    }
    return true;
  }

  size_t free_parameters() const override { return count_free(0) * width(); }

  Parameters parameters(size_t k) const override {
    std::vector<double> p(at(k), at(k) + width());
    for (double& odds : p) odds = std::abs(odds) >= kBound ? (odds > 0 ? 1 : 0) : 1 / (1 + std::exp(-odds));
    return {named_p(p, group().settings.multivariate)};
  }

  void assign(size_t k, const Parameter& parameter) override {
    if (probabilities(parameter).size() != width())
      fail("p must have ", width(), " entries, but has ", parameter.values.size());
    std::ranges::transform(parameter.values, at(k), [](double p) { return log_odds(p, 1 - p); });
  }

  size_t scratch_size() const override { return (2 * width() + 1) * kBlockRows; }

  void add_log_densities(Block& block, double* x, double* joint) const override {
    const size_t rows = block.padded();
    block.load(group().columns, ones_.data(), x);
    double* penalty = x + 2 * width() * kBlockRows;
    const bool impossible = split_into_indicators(rows, x, penalty);
    kernels().linear_scores(x, 2 * width(), rows, logs_.data(), &logs_[2 * components() * width()], components(),
                            joint);
    for (size_t k = 0; (impossible || has_certainty_) && k < components(); ++k, joint += kBlockRows) {
      for (size_t i = 0; i < rows; ++i) joint[i] = joint[i] < kImpossible / 2 ? -kInf : joint[i] + penalty[i];
    }
  }

  size_t sums_size() const override { return 2 * width(); }

  void accumulate(const Block& block, double* x, const double* responsibilities, double* sums) const override {
    kernels().cross_products(responsibilities, components(), x, 2 * width(), block.padded(), sums, sums_size());
  }

  // EM cannot leave a probability of 0, where a start's hard partition would put it. So in a mixture it gets there in
  // steps, each of which still raises the likelihood.
  void maximise(FamilySums statistics, Step /*step*/, double* next) const override {
    for (size_t k = 0; k < components(); ++k, next += stride()) {
      const double* ones = statistics.sums + k * sums_size();
      for (size_t j = 0; j < width() && !is_held(k, 0); ++j) {
        if (!(ones[j] + ones[width() + j] > kEmptyTotal)) continue;
        const double reach = components() > 1 ? std::min(std::abs(next[j]) + 6, kBound) : kBound;
        next[j] = std::clamp(log_odds(ones[j], ones[width() + j]), -reach, reach);
      }
    }
  }

  void gradient(FamilySums statistics, double* out) const override {
    for (size_t k = 0; k < components(); ++k, out += stride()) {
      const double* ones = statistics.sums + k * sums_size();
      for (size_t j = 0; j < width(); ++j) out[j] = ones[j] - (ones[j] + ones[width() + j]) / (1 + std::exp(-at(k)[j]));
    }
  }

  // One row more in each column, divided as the whole data are.
  double apply_prior(FamilySums /*raw*/, EditedSums out) override {
    double penalty = 0;
    for (size_t k = 0; k < components(); ++k) {
      if (is_held(k, 0) || (!group().shrinkage.empty() && group().shrinkage[k].empty())) continue;
      for (size_t i = 0; i < sums_size(); ++i) {
        const double share = group().profiles[i % width()].centre;
        const double rows = i < width() ? share : 1 - share;
        out.sums[k * sums_size() + i] += rows;
        penalty -= rows * logs_[k * sums_size() + i];
      }
    }
    return penalty;
  }

  double rows_needed() const override { return kRowsToDetermine; }

 private:
  static constexpr double kBound = 36;     // on estimates, where a probability is 0 or 1 to rounding
  static constexpr double kCertain = 800;  // stands for infinite log-odds
  // Stands for the log of 0, which an indicator of 0 must cancel.
  static constexpr double kImpossible = -1e300;

  static double log_odds(double ones, double zeros) { return std::clamp(std::log(ones / zeros), -kCertain, kCertain); }

  // Sets `penalty` to minus infinity for the rows with a value that is neither 0 nor 1, and returns whether there are
  // any.
  bool split_into_indicators(size_t rows, double* x, double* penalty) const {
    std::fill_n(penalty, rows, 0.0);
    for (size_t j = 0; j < width(); ++j) {
      double* __restrict ones = x + j * kBlockRows;
      double* __restrict zeros = ones + width() * kBlockRows;
      for (size_t i = 0; i < rows; ++i) {
        const double value = ones[i];
        penalty[i] +=
            value * (value - 1) != 0 && value == value ? -kInf : 0.0;  // NOLINT(misc-redundant-expression): not NaN
        zeros[i] = value == 0 ? 1.0 : 0.0;
        ones[i] = value == 1 ? 1.0 : 0.0;
      }
    }
    return std::any_of(penalty, penalty + rows, [](double own) { return own < 0; });
  }

  std::vector<double> ones_;
  std::vector<double> logs_;  // of p and of 1 - p for each component, and then offsets of zero
  bool has_certainty_ = false;
};

LawPointer make_law(const Parameters& parameters) {
  allow_only(parameters, {"p"});
  return std::make_shared<BernoulliLaw>(parameter_named(parameters, "p"));
}

void profile(const Overview& data, Group& group) {
  if (const size_t row = data.counts().first_non_binary_row; row != Summary::kNoRow) {
    fail("X must hold only 0, 1 and missing values, but row ", row, " has another");
  }
  for (const size_t column : group.columns) {
    const std::vector<double> values = observed_values(data, column);
    const double share = (std::reduce(values.begin(), values.end()) + 1) / (real(values.size()) + 2);
    group.profiles.push_back(
        {.low = 0, .high = 1, .centre = share, .spread = 0.5, .local_spread = 0.5, .ties = {.levels = 2}});
  }
}

constexpr std::array kRoles = {ParameterRole{"p", Role::other}};
constexpr Kind kKind{"Bernoulli", kRoles, make_law};

}  // namespace

extern constexpr FamilyDescriptor kBernoulli{.name = "bernoulli",
                                             .sequence = kKind,
                                             .table = kKind,
                                             .profile = profile,
                                             .make = make_family<Bernoullis>,
                                             .search_cost = [](const Group& group, size_t components) {
                                               return real(group.columns.size()) * (2 + real(components) / 4);
                                             }};

}  // namespace bellmix
