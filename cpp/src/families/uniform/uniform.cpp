// The uniform law on an interval, a box or a turn, and its family, which estimates nothing but serves as a background.

#include <algorithm>
#include <array>
#include <cmath>

#include "bellmix/families.hpp"
#include "contracts/family.hpp"
#include "contracts/law.hpp"
#include "data/overview.hpp"
#include "families/circular/circular_law.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

// A column whose period is not 0 is an angle, and spans its turn.
struct Box {
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> period;
  bool multivariate;

  double width(size_t j) const { return period[j] > 0 ? period[j] : high[j] - low[j]; }

  Parameters parameters() const {
    const auto named = [&](const char* name, const std::vector<double>& values) {
      return multivariate ? Parameter(name, values) : Parameter(name, values[0]);
    };
    if (std::ranges::max(period) == 0) return {named("low", low), named("high", high)};
    return {named("low", low), named("high", high), named("period", period)};
  }

  Space space() const {
    Turns turns;
    for (size_t j = 0; j < low.size(); ++j)
      turns.push_back(period[j] > 0 ? std::optional(Turn{period[j], low[j]}) : std::nullopt);
    if (!multivariate) return {1, false, turns[0]};
    return {low.size(), true, std::nullopt, std::ranges::max(period) > 0 ? turns : Turns()};
  }

  double log_density(size_t j, double x, double inside) const {
    return (period[j] > 0 ? std::isfinite(x) : x >= low[j] && x <= high[j]) ? inside : -kInf;
  }
};

class UniformLaw final : public Law {
 public:
  explicit UniformLaw(Box box) : Law(box.space()), box_(std::move(box)) {}

  std::string_view kind() const override { return "Uniform"; }
  bool has_independent_columns() const override { return true; }
  Parameters parameters() const override { return box_.parameters(); }

  void draw(Stream stream, size_t n, double* out) const override {
    const size_t d = box_.low.size();
    kernels().uniform_draws(stream.key(), n * d, out);
    for (size_t j = 0; j < d; ++j) {
      const double last = std::nextafter(box_.high[j], -kInf);
      for (size_t i = j; i < n * d; i += d) out[i] = std::min(box_.low[j] + out[i] * box_.width(j), last);
    }
  }

  void log_density(const double* x, size_t n, double* out) const override {
    if (box_.multivariate) return Law::log_density(x, n, out);
    const double inside = -entropy();
    std::transform(x, x + n, out, [&](double at) { return std::isnan(at) ? at : box_.log_density(0, at, inside); });
  }

  void tail(Side side, const double* x, size_t n, double* out) const override {
    if (space().turn) wrap_closed(*space().turn, x, n, out);
    for (size_t i = 0; i < n; ++i) out[i] = std::clamp(reach(side, space().turn ? out[i] : x[i]) / length(), 0.0, 1.0);
  }

  void quantile(Side side, const double* p, size_t n, double* out) const override {
    const double last = space().turn ? std::nextafter(box_.high[0], -kInf) : box_.high[0];
    std::transform(p, p + n, out, [&](double mass) {
      const double below = side == Side::lower ? mass : 1 - mass;
      const double above = side == Side::lower ? 1 - mass : mass;
      if (!(mass >= 0 && mass <= 1)) return kNaN;
      return below < 0.5 ? box_.low[0] + below * length()
                         : (above == 0 ? box_.high[0] : std::min(box_.high[0] - above * length(), last));
    });
  }

  void shortfall(Side side, const double* x, size_t n, double* out) const override {
    std::transform(x, x + n, out, [&](double at) {
      const double within = std::clamp(reach(side, at), 0.0, length());
      return within / length() * (reach(side, at) - within / 2);
    });
  }

  double arc_mass(double start, double end) const override { return (end - start) / length(); }
  Resultant resultant() const override { return {kNaN, 0, 1, space().turn.value()}; }
  std::vector<double> mean() const override { return mode(); }

  // Every point is one, and the middle stands for them.
  std::vector<double> mode() const override {
    std::vector<double> middle = box_.low;
    for (size_t j = 0; j < middle.size(); ++j) middle[j] += box_.width(j) / 2;
    return middle;
  }

  std::vector<double> covariance() const override { return uncorrelated_covariance(); }

  std::vector<double> variances() const override {
    std::vector<double> each(box_.low.size());
    for (size_t j = 0; j < each.size(); ++j) each[j] = box_.width(j) / 12 * box_.width(j);
    return each;
  }

  std::vector<double> deviations() const override {
    std::vector<double> each(box_.low.size());
    for (size_t j = 0; j < each.size(); ++j) each[j] = box_.width(j) / std::sqrt(12.0);
    return each;
  }

  double entropy() const override {
    double sum = 0;
    for (size_t j = 0; j < box_.low.size(); ++j) sum += std::log(box_.width(j));
    return sum;
  }

  Distribution marginal(const Columns& columns) const override {
    return of(
        {picked(box_.low, columns), picked(box_.high, columns), picked(box_.period, columns), columns.size() > 1});
  }

  Distribution on_turns(const Turns& turns) const override {
    Box box = box_;
    for (size_t j = 0; j < turns.size(); ++j) {
      if (!turns[j]) continue;
      const Turn turn = turns[j].value();
      if (std::abs(box.width(j) / turn.period - 1) > 1e-6) {
        fail("a Uniform beside circular components must span their period of ", turn.period, ", but spans ",
             box.width(j));
      }
      box.low[j] = turn.low;
      box.high[j] = turn.low + turn.period;
      box.period[j] = turn.period;
    }
    return of(std::move(box));
  }

 private:
  static Distribution of(Box box) { return Distribution(std::make_shared<UniformLaw>(std::move(box))); }
  double length() const { return box_.high[0] - box_.low[0]; }
  double reach(Side side, double x) const { return side == Side::lower ? x - box_.low[0] : box_.high[0] - x; }

  Box box_;
};

// Coordinates: the lows, highs and periods. They start at the range of the data, and no step moves them.
class Uniforms final : public Family {
 public:
  Uniforms(const GroupPointer& group, size_t components)
      : Family(group, components, 3 * group->columns.size()), ones_(width(), 1.0) {
    for (size_t k = 0; k < components; ++k) {
      for (size_t j = 0; j < width(); ++j) {
        const ColumnProfile& column = group->profiles[j];
        at(k)[j] = column.low;
        at(k)[width() + j] = column.high;
        at(k)[2 * width() + j] = column.is_angle ? column.turn.period : 0;
      }
    }
  }

  std::unique_ptr<Family> clone() const override { return std::make_unique<Uniforms>(*this); }

  bool prepare() override {
    boxes_.clear();
    log_heights_.clear();
    for (size_t k = 0; k < components(); ++k) {
      const auto part = [&](size_t index) {
        return std::vector(at(k) + index * width(), at(k) + (index + 1) * width());
      };
      boxes_.push_back({part(0), part(1), part(2), group().settings.multivariate});
      for (size_t j = 0; j < width(); ++j) log_heights_.push_back(-std::log(boxes_[k].width(j)));
    }
    return true;
  }

  Parameters parameters(size_t k) const override { return boxes_[k].parameters(); }
  size_t free_parameters() const override { return 0; }

  void assign(size_t k, const Parameter& parameter) override {
    if (finite_vector(parameter).size() != width()) fail(parameter.name, " must have ", width(), " entries");
    std::ranges::copy(parameter.values, at(k) + (parameter.name == "low" ? 0 : width()));
  }

  size_t scratch_size() const override { return width() * kBlockRows; }

  void add_log_densities(Block& block, double* x, double* joint) const override {
    block.load(group().columns, ones_.data(), x);
    for (size_t k = 0; k < components(); ++k) {
      for (size_t j = 0; j < width(); ++j) {
        const Box& box = boxes_[k];
        const double limit = std::numeric_limits<double>::max();
        const bool periodic = box.period[j] > 0;
        kernels().add_interval(x + j * kBlockRows, block.padded(), periodic ? -limit : box.low[j],
                               periodic ? limit : box.high[j], log_heights_[k * width() + j], joint + k * kBlockRows);
      }
    }
  }

  size_t sums_size() const override { return 0; }
  void accumulate(const Block& /*block*/, double* /*x*/, const double* /*weights*/, double* /*sums*/) const override {}
  void maximise(FamilySums /*statistics*/, Step /*step*/, double* /*next*/) const override {}
  void gradient(FamilySums /*statistics*/, double* out) const override { std::fill_n(out, coordinates().size(), 0.0); }

 private:
  std::vector<double> ones_;
  std::vector<Box> boxes_;
  std::vector<double> log_heights_;
};

LawPointer make_law(const Parameters& parameters) {
  allow_only(parameters, {"low", "high", "period"});
  const Parameter& low = parameter_named(parameters, "low");
  const Parameter* period = find_parameter(parameters, "period");
  Box box{finite_vector(low), finite_vector(parameter_named(parameters, "high")),
          period != nullptr ? finite_vector(*period) : std::vector(low.values.size(), 0.0), !low.shape.empty()};
  if (box.high.size() != box.low.size() || box.period.size() != box.low.size())
    fail("low and high must have the same shape");
  for (size_t j = 0; j < box.low.size(); ++j) {
    if (!(box.high[j] > box.low[j] && box.high[j] - box.low[j] < kInf)) {
      fail("high must lie a finite way above low, but they are ", box.high[j], " and ", box.low[j]);
    }
    if (box.period[j] != 0 && box.high[j] != box.low[j] + box.period[j]) fail("high must be low + period for an angle");
  }
  return std::make_shared<UniformLaw>(std::move(box));
}

void refuse_constant_columns(const Overview& data, const Group& group, std::string_view what) {
  for (size_t j = 0; j < group.columns.size(); ++j) {
    if (group.profiles[j].constant && !group.profiles[j].is_angle) {
      fail(what, " needs a box, but ", data.describe(group.columns[j]), " of X is constant");
    }
  }
}

constexpr std::array kRoles = {ParameterRole{"low", Role::other}, ParameterRole{"high", Role::other}};
constexpr Kind kKind{"Uniform", kRoles, make_law};

}  // namespace

extern constexpr FamilyDescriptor kUniform{
    .name = "uniform",
    .sequence = kKind,
    .table = kKind,
    .profile = [](const Overview& data, Group& group) { group.profiles = profile_lines(data, group.columns); },
    .make = make_family<Uniforms>,
    .search_cost = [](const Group& group, size_t components) { return real(group.columns.size() * (1 + components)); },
    .has_prior = false,
    .has_mixtures = false,
    .check = refuse_constant_columns};

Uniform::Uniform(double low, double high) : Distribution(make_law({{"low", low}, {"high", high}})) {}
Uniform::Uniform(const std::vector<double>& low, const std::vector<double>& high)
    : Distribution(make_law({{"low", low}, {"high", high}})) {}

}  // namespace bellmix
