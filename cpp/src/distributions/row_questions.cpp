// What a multivariate law says of given rows: their missing cells, and how far out they lie.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bellmix/families.hpp"
#include "bellmix/mixture.hpp"
#include "contracts/scoring.hpp"
#include "data/turns.hpp"
#include "distributions/calls.hpp"
#include "distributions/mixture_law.hpp"
#include "distributions/product_law.hpp"
#include "distributions/scorer.hpp"
#include "families/elliptical/distance_tails.hpp"
#include "families/elliptical/tails.hpp"
#include "kernels/elementwise.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

bool is_elliptical(const Law& law) { return law.df().has_value(); }

// For a Gaussian or t, or a mixture of those: the family that scores it, or null if it takes several.
const TailedFamily* sole_family(const Law& law) {
  const auto& terms = scorer_of(law).terms();
  return terms.size() == 1 ? dynamic_cast<const TailedFamily*>(terms[0].part.get()) : nullptr;
}

// Calls visit(component, first row, rows, measured) for each block of x, under a law that has a sole family.
template <class Visit>
void measure_rows(const Law& law, const DataView& x, const Visit& visit) {
  const TailedFamily& family = *sole_family(law);
  const Scratch scratch(family.scratch_size());
  for (size_t first = 0; first < x.rows(); first += kBlockRows) {
    if (family.cycles_per_row() > 1000) checkpoint();
    Block block(Observations(x), first, std::min(kBlockRows, x.rows() - first));
    family.measure(block, scratch.data(),
                   [&](size_t k, const TailedFamily::Measured& measured) { visit(k, first, block.rows(), measured); });
  }
}

void for_each_piece(const Distribution& distribution, const DataView& x, std::span<double> out,
                    FunctionRef<void(size_t, const DataView&)> visit) {
  check_columns(distribution, x);
  const Input input(x, std::as_bytes(out));
  parallel_ranges(x.rows(), 20 + scorer_of(distribution.law()).cycles_per_row(),
                  [&](size_t first, size_t end) { visit(first, input->slice(first, end - first)); });
}

// Some cells of x as a row-major table.
std::vector<double> copy_of(const DataView& x, const Columns& rows, const Columns& columns) {
  std::vector<double> cells;
  cells.reserve(rows.size() * columns.size());
  for (const size_t i : rows) {
    for (const size_t j : columns) cells.push_back(x(i, j));
  }
  return cells;
}

// The conditional mean of each missing cell, row-major. For an angle it is the mean unit vector, of which `sines`
// holds the second half. Observed cells hold nothing of use.
struct Expected {
  std::vector<double> values;
  std::vector<double> sines;
};

Expected expected_cells(const Distribution& distribution, const DataView& x);

// `shares` has each row's responsibilities. All components are conditioned on a row at once.
void expect_by_family(const Law& law, const std::vector<double>& dfs, const double* shares, const DataView& x,
                      Expected& out) {
  const size_t d = x.columns();
  measure_rows(law, x, [&](size_t k, size_t first, size_t rows, const TailedFamily::Measured& measured) {
    for (size_t i = 0; i < rows; ++i) {
      const double share = shares[(first + i) * dfs.size() + k];
      const double factor = dfs[k] + measured.observed[i] > 1 ? share : kNaN;
      for (size_t j = 0; share > 0 && j < d; ++j)
        out.values[(first + i) * d + j] += factor * measured.x[j * kBlockRows + i];
    }
  });
}

std::vector<double> dfs_of(const std::vector<Distribution>& components) {
  std::vector<double> dfs(components.size());
  std::ranges::transform(components, dfs.begin(),
                         [](const Distribution& component) { return component.law().df().value(); });
  return dfs;
}

void expect_by_mixture(const MixtureLaw& law, const DataView& x, Expected& out) {
  const size_t count = law.weights().size();
  std::vector<double> shares(x.rows() * count);
  score_rows(scorer_of(law), x, {.responsibilities = shares.data()});
  const bool plain =
      std::ranges::all_of(law.components(), [](const Distribution& own) { return is_elliptical(own.law()); });
  if (plain && sole_family(law) != nullptr)
    return expect_by_family(law, dfs_of(law.components()), shares.data(), x, out);
  for (size_t k = 0; k < count; ++k) {
    const Expected own = expected_cells(law.components()[k], x);
    for (size_t i = 0, cell = 0; i < x.rows(); ++i) {
      const double share = shares[i * count + k];
      for (size_t j = 0; j < x.columns(); ++j, ++cell) {
        out.values[cell] += share > 0 ? share * own.values[cell] : 0;
        out.sines[cell] += share * own.sines[cell];
      }
    }
  }
}

void expect_by_product(const ProductLaw& law, const DataView& x, Expected& out) {
  for (const auto& [columns, distribution] : law.parts()) {
    const std::vector<double> cells = copy_of(x, first_indices(x.rows()), columns);
    const Expected own = expected_cells(distribution, {cells.data(), x.rows(), columns.size()});
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      const size_t place = cell / columns.size() * x.columns() + columns[cell % columns.size()];
      out.values[place] = own.values[cell];
      out.sines[place] = own.sines[cell];
    }
  }
}

Expected expected_cells(const Distribution& distribution, const DataView& x) {
  const Law& law = distribution.law();
  const size_t d = x.columns();
  Expected out{std::vector(x.rows() * d, 0.0), std::vector(x.rows() * d, 0.0)};
  if (const auto* mixture = dynamic_cast<const MixtureLaw*>(&law)) {
    expect_by_mixture(*mixture, x, out);
  } else if (const auto* product = dynamic_cast<const ProductLaw*>(&law)) {
    expect_by_product(*product, x, out);
  } else if (is_elliptical(law)) {
    expect_by_family(law, {law.df().value()}, std::vector(x.rows(), 1.0).data(), x, out);
  } else {
    if (!law.has_independent_columns()) fail("a ", law.kind(), " has no marginal or conditional law to impute from");
    for (size_t j = 0; j < d; ++j) {
      const Distribution column = distribution.marginal({j});
      const Resultant mean = column.turn() ? column.law().resultant() : Resultant{0, column.mean()[0], 0, {}};
      const double angle = mean.length > 0 ? mean.direction * (2 * kPi / mean.turn.period) : 0;
      for (size_t cell = j; cell < out.values.size(); cell += d) {
        out.values[cell] = mean.length * std::cos(angle);
        out.sines[cell] = column.turn() ? mean.length * std::sin(angle) : 0;
      }
    }
  }
  return out;
}

// A background has no distance, so it takes no part.
Mixture elliptical_components(const Distribution& distribution) {
  Mixture all = distribution.kind() == "Mixture" ? Mixture(distribution) : Mixture({distribution}, {1});
  std::vector<Distribution> kept;
  std::vector<double> weights;
  const std::vector<Distribution> components = all.components();
  for (size_t k = 0; k < components.size(); ++k) {
    if (components[k].kind() == "Uniform") continue;
    if (!is_elliptical(components[k].law()))
      fail("outlier_pvalue needs Gaussian or t components, but met a ", components[k].kind());
    kept.push_back(components[k]);
    weights.push_back(all.weights()[k]);
  }
  if (kept.size() == components.size()) return all;
  const double total = std::reduce(weights.begin(), weights.end());
  if (!(total > 0)) fail("outlier_pvalue needs a Gaussian or t component with some weight");
  for (double& weight : weights) weight /= total;
  return {kept, weights};
}

// The kernels make NaN of an infinite cell.
double distance_of(const TailedFamily::Measured& measured, size_t i) {
  if (measured.observed[i] == 0) return kNaN;
  return std::isnan(measured.distances[i]) ? kInf : measured.distances[i];
}

}  // namespace

void Distribution::impute(const DataArgument& x, std::span<double> out) const {
  const size_t d = dimension();
  check_output_size(out.size(), x.rows() * d);
  const Columns all = first_indices(d);
  for_each_piece(*this, x, out, [&](size_t first, const DataView& piece) {
    double* filled = &out[first * d];
    Columns incomplete;
    for (size_t i = 0; i < piece.rows(); ++i) {
      for (size_t j = 0; j < d; ++j) filled[i * d + j] = piece(i, j);
      if (std::any_of(filled + i * d, filled + (i + 1) * d, [](double cell) { return std::isnan(cell); }))
        incomplete.push_back(i);
    }
    if (incomplete.empty()) return;
    const std::vector<double> cells = copy_of(piece, incomplete, all);
    const Expected expected = expected_cells(*this, {cells.data(), incomplete.size(), d});
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      if (!std::isnan(cells[cell])) continue;
      double value = expected.values[cell];
      if (const std::optional<Turn> own = turn(cell % d)) {
        const double length = std::hypot(value, expected.sines[cell]);
        value = length > 0
                    ? without_rounding_below(std::atan2(expected.sines[cell], value) * (own->period / (2 * kPi)), *own)
                    : kNaN;
      }
      filled[incomplete[cell / d] * d + cell % d] = value;
    }
  });
}

void Distribution::squared_mahalanobis(const DataArgument& x, std::span<double> out) const {
  if (!is_elliptical(*law_)) fail("a ", kind(), " has no squared_mahalanobis");
  check_output_size(out.size(), x.rows());
  for_each_piece(*this, x, out, [&](size_t offset, const DataView& piece) {
    measure_rows(*law_, piece, [&](size_t /*k*/, size_t first, size_t rows, const TailedFamily::Measured& measured) {
      for (size_t i = 0; i < rows; ++i) out[offset + first + i] = distance_of(measured, i);
    });
  });
}

void Distribution::outlier_pvalue(const DataArgument& x, std::span<double> out) const {
  check_output_size(out.size(), x.rows());
  const Mixture mixture = elliptical_components(*this);
  const std::vector<Distribution> components = mixture.components();
  const std::vector<Lazy<StudentT>> units(components.size());
  const Columns all = first_indices(dimension());
  for_each_piece(mixture, x, out, [&](size_t offset, const DataView& piece) {
    std::vector<Columns> members(components.size());
    const std::vector<std::int64_t> labels = mixture.predict(piece);
    for (size_t i = 0; i < labels.size(); ++i) members[static_cast<size_t>(labels[i])].push_back(i);
    for (size_t k = 0; k < components.size(); ++k) {
      const std::vector<double> cells = copy_of(piece, members[k], all);
      measure_rows(components[k].law(), {cells.data(), members[k].size(), all.size()},
                   [&](size_t /*k*/, size_t first, size_t rows, const TailedFamily::Measured& measured) {
                     const Scratch distances(rows);
                     const Scratch tails(rows);
                     for (size_t i = 0; i < rows; ++i) distances[i] = distance_of(measured, i);
                     const StudentT& unit = units[k].get([&] { return StudentT(components[k].law().df().value()); });
                     distance_tails(unit.law(), distances.data(), measured.observed, rows, tails.data());
                     for (size_t i = 0; i < rows; ++i) out[offset + members[k][first + i]] = tails[i];
                   });
    }
  });
}

}  // namespace bellmix
