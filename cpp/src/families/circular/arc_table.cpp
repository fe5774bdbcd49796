#include "families/circular/arc_table.hpp"

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numeric>

#include "support/scratch.hpp"

namespace bellmix {
namespace {

constexpr size_t kNodes = 8;
constexpr size_t kFirstPanels = 16;
constexpr size_t kMaxPanels = 20'000;
// The rule integrates exp(-3 s) on [0, 1] to rounding.
constexpr double kLargestDrop = 3;
constexpr double kLogUnderflow = -750;

struct Rule {
  std::array<double, kNodes> nodes;
  std::array<double, kNodes> weights;
};

// On [0, 1].
const Rule& rule() {
  static const Rule kRule = [] {
    using Gauss = boost::math::quadrature::gauss<double, kNodes>;
    Rule made{};
    for (size_t i = 0; i < kNodes; ++i) {
      made.nodes[i] = (1 + (i % 2 == 0 ? 1 : -1) * Gauss::abscissa()[i / 2]) / 2;
      made.weights[i] = Gauss::weights()[i / 2] / 2;
    }
    return made;
  }();
  return kRule;
}

}  // namespace

ArcTable::ArcTable(LogDensity log_density, double origin, const Turn& turn, std::vector<double> landmarks)
    : log_density_(std::move(log_density)), origin_(origin), turn_(turn) {
  kernels().wrap(landmarks.data(), landmarks.size(), turn.low, turn.period, landmarks.data());
  for (size_t i = 0; i <= kFirstPanels; ++i) landmarks.push_back(turn.low + turn.period * (real(i) / kFirstPanels));
  std::ranges::sort(landmarks);
  knots_.push_back(knot_at(turn.low));
  for (const double angle : landmarks) {
    if (angle > knots_.back().angle) add_panels(Knot(knots_.back()), knot_at(angle));
  }
  for (const Knot& knot : knots_) angles_.push_back(knot.angle);
  const size_t count = panels_.size();
  below_ = above_ = std::vector(count + 1, 0.0);
  log_below_ = log_above_ = std::vector(count + 1, -kInf);
  for (size_t i = 0, j = count; i < count; ++i, --j) {
    below_[i + 1] = std::min(below_[i] + panels_[i].mass, 1.0);
    above_[j - 1] = std::min(above_[j] + panels_[j - 1].mass, 1.0);
    log_below_[i + 1] = below_[i + 1] > 1e-280 ? 0 : log_sum(log_below_[i], panels_[i].log_mass);
    log_above_[j - 1] = above_[j - 1] > 1e-280 ? 0 : log_sum(log_above_[j], panels_[j - 1].log_mass);
  }
  below_.back() = above_.front() = 1;
}

ArcTable::Knot ArcTable::knot_at(double angle) const {
  Knot knot{angle, 0, 0};
  kernels().turn_offsets(&angle, 1, {&origin_}, turn_.period, 1, &knot.offset);
  log_density_(&knot.offset, 1, &knot.log_density);
  return knot;
}

void ArcTable::add_panels(const Knot& start, const Knot& end) {
  const double width = end.angle - start.angle;
  const Knot middle = knot_at(start.angle + width / 2);
  const auto [least, most] = std::minmax({start.log_density, middle.log_density, end.log_density});
  const bool negligible = most + std::log(width) < kLogUnderflow;
  const bool divisible = middle.angle > start.angle && middle.angle < end.angle && panels_.size() < kMaxPanels;
  Panel panel{0, 0, true};
  if (!negligible && most - least <= kLargestDrop) {
    const std::array offsets = {start.offset, start.offset, start.offset + width / 2};
    const std::array widths = {width, width / 2, width / 2};
    std::array<double, 3> mass{};
    integrate(offsets.data(), widths.data(), 3, mass.data());
    // Rounding in the exponent limits how well the whole can agree with its halves.
    const double tolerance = kEpsilon * (32 + 4 * std::abs(most)) * mass[0] + 1e-318 * (1 + width);
    panel = {std::log(mass[0]), mass[0], std::abs(mass[0] - mass[1] - mass[2]) > tolerance};
  }
  if (panel.steep && !negligible && divisible) {
    add_panels(start, middle);
    return add_panels(middle, end);
  }
  if (panel.steep || panel.mass < 1e-290) panel.log_mass = log_mass_between(start, end);
  if (panel.steep) panel.mass = std::exp(panel.log_mass);
  panels_.push_back(panel);
  knots_.push_back(end);
}

void ArcTable::integrate(const double* offset, const double* width, size_t n, double* mass) const {
  const Scratch values(kNodes * n);
  const Rule& gauss = rule();
  for (size_t node = 0; node < kNodes; ++node) {
    for (size_t i = 0; i < n; ++i) values[node * n + i] = offset[i] + width[i] * gauss.nodes[node];
  }
  log_density_(values.data(), kNodes * n, values.data());
  kernels().exp(values.data(), kNodes * n, values.data());
  for (size_t i = 0; i < n; ++i) {
    double sum = 0;
    for (size_t node = 0; node < kNodes; ++node) sum += gauss.weights[node] * values[node * n + i];
    mass[i] = sum * std::abs(width[i]);
  }
}

// For a monotone stretch of any steepness. From its denser end, steps start where the density has fallen by at most
// a factor e, and widen as their share dwindles.
double ArcTable::log_mass_between(const Knot& start, const Knot& end) const {
  const double width = end.angle - start.angle;
  const bool forwards = start.log_density >= end.log_density;
  const Knot& top = forwards ? start : end;
  if (!(width > 0 && top.log_density > -kInf)) return -kInf;
  const double direction = forwards ? 1 : -1;
  std::array<double, kNodes> values{};
  double step = width;
  for (bool found = false; !found && step > 0;) {
    for (size_t i = 0; i < kNodes; ++i) values[i] = top.offset + direction * std::ldexp(step, -static_cast<int>(i));
    log_density_(values.data(), kNodes, values.data());
    for (size_t i = 0; i < kNodes && !found; ++i) {
      found = top.log_density - values[i] <= 1;
      if (!found) step /= 2;
    }
  }
  const double unit = step;
  double sum = 0;
  double done = 0;
  for (int count = 0; count < 200 && done < width && step > 0; ++count) {
    step = std::min(step, width - done);
    for (size_t i = 0; i < kNodes; ++i) values[i] = top.offset + direction * (done + step * rule().nodes[i]);
    log_density_(values.data(), kNodes, values.data());
    for (double& value : values) value = std::min(value - top.log_density, 1.0);
    kernels().exp(values.data(), kNodes, values.data());
    const double part = step / unit * std::inner_product(values.begin(), values.end(), rule().weights.begin(), 0.0);
    sum += part;
    if (part < kEpsilon * sum) break;
    done += step;
    step *= 1.25;
  }
  return top.log_density + (sum > 0 ? std::log(sum) + std::log(unit) : 0);
}

size_t ArcTable::panel_of(double angle) const { return last_at_most(angles_.data(), panels_.size(), angle); }

void ArcTable::tail(Side side, const double* x, size_t n, double* out) const {
  const Scratch scratch(4 * n);
  double* offsets = scratch.data();
  double* widths = offsets + n;
  double* least = widths + n;
  double* most = least + n;
  const std::vector<double>& beyond = masses(side);
  const size_t outer = side == Side::lower ? 0 : 1;
  for (size_t i = 0; i < n; ++i) {
    const size_t panel = panel_of(x[i]);
    offsets[i] = knots_[panel + outer].offset;
    widths[i] = x[i] - angles_[panel + outer];
    least[i] = beyond[panel + outer];
    most[i] = beyond[panel + 1 - outer];
    if (x[i] == angles_[panel + 1 - outer]) least[i] = most[i];
  }
  integrate(offsets, widths, n, out);
  for (size_t i = 0; i < n; ++i) out[i] = std::min(least[i] + out[i], most[i]);
}

double ArcTable::log_tail(Side side, double x) const {
  const size_t panel = panel_of(x);
  if (side == Side::lower) return log_sum(log_below_[panel], log_mass_between(knots_[panel], knot_at(x)));
  return log_sum(log_above_[panel + 1], log_mass_between(knot_at(x), knots_[panel + 1]));
}

double ArcTable::arc_mass(double start, double end) const {
  const size_t first = panel_of(start);
  const size_t last = panel_of(end);
  const auto part = [&](size_t panel, double from, double to) {
    if (panels_[panel].steep) return from < to ? panels_[panel].mass : 0;
    double offset = 0;
    const double width = to - from;
    kernels().turn_offsets(&from, 1, {&origin_}, turn_.period, 1, &offset);
    double mass = 0;
    integrate(&offset, &width, 1, &mass);
    return mass;
  };
  if (first == last) return part(first, start, end);
  double sum = part(first, start, angles_[first + 1]) + part(last, angles_[last], end);
  for (size_t panel = first + 1; panel < last; ++panel) sum += panels_[panel].mass;
  return std::min(sum, 1.0);
}

void ArcTable::bracket(Side side, double p, double& low, double& high, double& guess) const {
  const bool lower = side == Side::lower;
  const std::vector<double>& beyond = masses(side);
  const auto past = std::ranges::partition_point(beyond, [&](double mass) { return lower ? mass < p : mass >= p; });
  const size_t panel = std::clamp<size_t>(static_cast<size_t>(past - beyond.begin()), 1, panels_.size()) - 1;
  low = angles_[panel];
  high = angles_[panel + 1];
  // The density is taken as exponential across the panel.
  const Knot& outer = knots_[lower ? panel : panel + 1];
  const Knot& inner = knots_[lower ? panel + 1 : panel];
  const double share = (p - beyond[lower ? panel : panel + 1]) / panels_[panel].mass;
  const double growth = inner.log_density - outer.log_density;
  const double way = std::abs(growth) > 1e-3 ? std::log1p(share * std::expm1(growth)) / growth : share;
  guess = way >= 0 && way <= 1 ? std::clamp(outer.angle + way * (inner.angle - outer.angle), low, high) : low;
}

double ArcTable::expectation(const std::function<double(double, double)>& function) const {
  double sum = 0;
  std::array<double, kNodes> offsets{};
  std::array<double, kNodes> logs{};
  for (size_t panel = 0; panel < panels_.size(); ++panel) {
    if (panels_[panel].mass == 0) continue;
    const double width = angles_[panel + 1] - angles_[panel];
    for (size_t i = 0; i < kNodes; ++i) offsets[i] = knots_[panel].offset + width * rule().nodes[i];
    log_density_(offsets.data(), kNodes, logs.data());
    for (size_t i = 0; i < kNodes; ++i)
      sum += width * rule().weights[i] * std::exp(logs[i]) * function(offsets[i], logs[i]);
  }
  return sum;
}

std::pair<double, double> ArcTable::around_peak() const {
  const size_t count = panels_.size();
  const size_t peak =
      static_cast<size_t>(std::ranges::max_element(knots_, {}, &Knot::log_density) - knots_.begin()) % count;
  const auto width = [&](size_t panel) { return angles_[panel % count + 1] - angles_[panel % count]; };
  // Two panels each way, since a landmark can leave a sliver.
  return {knots_[peak].offset - width(peak + count - 1) - width(peak + count - 2),
          knots_[peak].offset + width(peak) + width(peak + 1)};
}

}  // namespace bellmix
