#include "em/quasi_newton.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

void subtract(const std::vector<double>& a, const std::vector<double>& b, double* out) {
  for (size_t i = 0; i < a.size(); ++i) out[i] = a[i] - b[i];
}

}  // namespace

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return kernels().dot(a.data(), b.data(), a.size());
}

bool QuasiNewton::learn(const Point& from, const Point& to) {
  const size_t size = from.at.size();
  // A huge model keeps fewer pairs, within about 400 MB.
  const size_t capacity = std::clamp<size_t>((size_t{1} << 24) / size, 1, kMemory);
  Pair& pair = recent(kMemory);
  if (pair.values.empty()) std::swap(pair, recent(capacity));
  pair.values.resize(3 * size);
  subtract(to.at, from.at, pair.move());
  subtract(from.gradient, to.gradient, pair.gradient_drop());
  subtract(from.em_step, to.em_step, pair.em_step_drop());
  pair.curvature = kernels().dot(pair.move(), pair.gradient_drop(), size);
  const double em_curvature = kernels().dot(pair.gradient_drop(), pair.em_step_drop(), size);
  if (!(pair.curvature > 0 && em_curvature > 0)) return false;
  pair.slowness = pair.curvature / em_curvature;
  newest_ = (newest_ + 1) % (kMemory + 1);
  count_ = std::min(count_ + 1, capacity);
  return true;
}

// The usual two loops. The preconditioner is linear, so its effect on the remainder follows from the EM steps.
void QuasiNewton::direction(const Point& point, Vector& out) {
  const Kernels& kernel = kernels();
  const size_t size = point.at.size();
  const Scratch remainder(size);
  std::ranges::copy(point.gradient, remainder.data());
  out = point.em_step;
  for (size_t age = 0; age < count_; ++age) {
    Pair& pair = recent(age);
    pair.coefficient = kernel.dot(pair.move(), remainder.data(), size) / pair.curvature;
    kernel.add_multiple(-pair.coefficient, pair.gradient_drop(), size, remainder.data());
    kernel.add_multiple(-pair.coefficient, pair.em_step_drop(), size, out.data());
  }
  for (size_t age = count_; age-- > 0;) {
    Pair& pair = recent(age);
    const double back = kernel.dot(pair.gradient_drop(), out.data(), size) / pair.curvature;
    kernel.add_multiple(pair.coefficient - back, pair.move(), size, out.data());
  }
  // What EM leaves alone is held, or rests on a bound.
  for (size_t i = 0; i < out.size(); ++i) out[i] = point.em_step[i] == 0 ? 0 : out[i];
}

double QuasiNewton::slowness() const {
  double largest = 1;
  for (size_t age = 0; age < count_; ++age) {
    largest = std::max(largest, pairs_[(newest_ + kMemory + 1 - age) % (kMemory + 1)].slowness);
  }
  return largest;
}

}  // namespace bellmix
