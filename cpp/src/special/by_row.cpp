// Densities and tails whose parameters differ by row.

#include <algorithm>
#include <array>
#include <cmath>

#include "bellmix/special.hpp"
#include "kernels/elementwise.hpp"
#include "special/bessel.hpp"
#include "special/student_shape.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix::special {
namespace {

// A parameter with one value for all rows, or one for each. NaN is missing, and gives NaN.
class ByRow {
 public:
  ByRow(const char* name, const DataView& values, std::span<double> out, double least, double most, const char* range)
      : name_(name), values_(values, std::as_bytes(out)), least_(least), most_(most), range_(range) {
    if (values.columns() != 1 || (values.rows() != 1 && values.rows() != out.size()))
      fail(name, " must have one value, or one for each of the ", out.size(), " rows");
  }

  // Of some rows. The buffer has room for them, padded.
  Each load(size_t first, size_t count, double* buffer) const {
    const bool shared = values_->rows() == 1;
    const size_t column = 0;
    const double one = 1;
    if (shared) count = 1;
    kernels().gather(cells_of(*values_, shared ? 0 : first, count), &column, &one, 1, round_up(count, kRowMultiple),
                     buffer);
    double low = kInf;
    double high = -kInf;
    kernels().extend_range(buffer, count, &low, &high);
    if (low < least_ || high > most_) fail(name_, " must be ", range_, ", but holds ", low < least_ ? low : high);
    return {buffer, shared};
  }

 private:
  const char* name_;
  Input values_;
  double least_;
  double most_;
  const char* range_;
};

constexpr double kHuge = std::numeric_limits<double>::max();

double at(Each parameter, size_t i) { return parameter.values[parameter.shared ? 0 : i]; }

// Calls function(values, count, parameters, results) on pieces of x.
template <size_t N, class Function>
void map_by_row(const DataView& x, const std::array<ByRow, N>& parameters, std::span<double> out, double cycles_each,
                const Function& function) {
  map_values(x, out, cycles_each, [&](const double* values, size_t n, double* to) {
    const size_t padded = round_up(n, kRowMultiple);
    const Scratch buffers(N * padded);
    std::array<Each, N> each{};
    for (size_t i = 0; i < N; ++i)
      each[i] = parameters[i].load(static_cast<size_t>(to - out.data()), n, &buffers[i * padded]);
    function(values, n, each, to);
  });
}

std::array<ByRow, 3> student_parameters(const DataView& df, const DataView& loc, const DataView& scale,
                                        std::span<double> out) {
  return {ByRow("df", df, out, 1e-300, kInf, "positive"), ByRow("loc", loc, out, -kHuge, kHuge, "finite"),
          ByRow("scale", scale, out, 1e-300, kHuge, "positive and finite")};
}

// Calls function(standard law, first, count) on each run of one df. Those with none become NaN.
template <class Function>
void for_each_df(Each df, size_t n, double* out, const Function& function) {
  for (size_t first = 0, end = 0; first < n; first = end) {
    for (end = df.shared ? n : first + 1; end < n && df.values[end] == df.values[first];) ++end;
    if (std::isnan(at(df, first))) {
      std::fill(out + first, out + end, kNaN);
    } else {
      function(student_shape(at(df, first), 0, 1), first, end - first);
    }
  }
}

}  // namespace

void t_logpdf(const DataArgument& x, std::span<double> out, const DataArgument& df, const DataArgument& loc,
              const DataArgument& scale) {
  map_by_row(x, student_parameters(df, loc, scale, out), out, 30,
             [](const double* values, size_t n, const std::array<Each, 3>& own, double* to) {
               kernels().student_log_densities(values, n, own[0], own[1], own[2], to);
             });
}

void t_cdf(const DataArgument& x, std::span<double> out, const DataArgument& df, const DataArgument& loc,
           const DataArgument& scale) {
  map_by_row(x, student_parameters(df, loc, scale, out), out, df.rows() > 1 ? 1000 : 40,
             [](const double* values, size_t n, const std::array<Each, 3>& own, double* to) {
               for (size_t i = 0; i < n; ++i) to[i] = (values[i] - at(own[1], i)) / at(own[2], i);
               for_each_df(own[0], n, to, [&](const StudentShape& law, size_t first, size_t count) {
                 kernels().student_tail(law, -1, false, to + first, count, to + first);
               });
             });
}

void t_ppf(const DataArgument& p, std::span<double> out, const DataArgument& df, const DataArgument& loc,
           const DataArgument& scale) {
  map_by_row(p, student_parameters(df, loc, scale, out), out, df.rows() > 1 ? 3000 : 200,
             [](const double* values, size_t n, const std::array<Each, 3>& own, double* to) {
               for_each_df(own[0], n, to, [&](const StudentShape& law, size_t first, size_t count) {
                 kernels().student_quantile(law, -1, values + first, count, to + first);
               });
               for (size_t i = 0; i < n; ++i) to[i] = at(own[1], i) + at(own[2], i) * to[i];
             });
}

void von_mises_logpdf(const DataArgument& x, std::span<double> out, const DataArgument& kappa, const DataArgument& loc,
                      double period) {
  if (!(period >= 1e-300 && period < kInf)) fail("period must be positive and finite, but is ", period);
  const std::array parameters = {ByRow("kappa", kappa, out, 0, kHuge, "finite and at least 0"),
                                 ByRow("loc", loc, out, -kHuge, kHuge, "finite")};
  const double log_radians = std::log(2 * kPi / period);
  map_by_row(x, parameters, out, 30, [&](const double* values, size_t n, const std::array<Each, 2>& own, double* to) {
    const size_t count = own[0].shared ? 1 : n;
    const Scratch peaks(count);
    log_peaks_on_sphere(own[0].values, count, 2, peaks.data());
    for (size_t i = 0; i < count; ++i) peaks[i] += log_radians;
    kernels().von_mises_log_density(values, n, own[1], period, own[0], {peaks.data(), own[0].shared}, to);
  });
}

}  // namespace bellmix::special
