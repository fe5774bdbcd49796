#include "bellmix/distribution.hpp"

#include <algorithm>
#include <set>

#include "distributions/calls.hpp"
#include "families/registry.hpp"
#include "support/arguments.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

std::vector<double> column_by_column(const Distribution& distribution,
                                     std::vector<double> (Distribution::*moment)() const) {
  std::vector<double> values(distribution.dimension());
  for (size_t j = 0; j < values.size(); ++j) {
    checkpoint();
    values[j] = (distribution.marginal({j}).*moment)()[0];
  }
  return values;
}

}  // namespace

void check_columns(const Distribution& distribution, const DataView& x) {
  if (x.columns() != distribution.dimension()) {
    fail("X has ", x.columns(), " columns, but this ", distribution.kind(), " has ", distribution.dimension());
  }
}

void draw_in_pieces(const Distribution& distribution, std::span<double> out, std::uint64_t seed,
                    FunctionRef<void(Stream, size_t, size_t)> draw) {
  const size_t d = distribution.dimension();
  if (out.size() % d != 0) fail("out has room for ", out.size(), " values, which is no whole number of rows of ", d);
  const size_t n = out.size() / d;
  const size_t piece = d < 16 ? 16 * kBlockRows : 4 * kBlockRows;
  // Long runs keep threads off each other's pages of a fresh output array.
  const size_t run = piece * std::clamp<size_t>(n / (16 * piece), 1, std::max<size_t>(64 / d, 1));
  parallel_for(divide_up(n, run), 10 * real(out.size()), [&](size_t task) {
    for (size_t first = task * run; first < std::min(n, (task + 1) * run); first += piece) {
      draw(Stream(seed).branch(first / piece), first, std::min(piece, n - first));
    }
  });
}

Distribution Distribution::make(std::string_view kind, const Parameters& parameters) {
  return Distribution(kind_named(kind).make(parameters));
}

Distribution::Distribution(Distribution other, std::string_view kind) : Distribution(std::move(other)) {
  if (this->kind() != kind) fail("expected a ", kind, ", but got a ", this->kind());
}

std::string_view Distribution::kind() const { return law_->kind(); }
Parameters Distribution::parameters() const { return law_->parameters(); }
size_t Distribution::dimension() const { return law_->space().dimension; }
bool Distribution::is_multivariate() const { return law_->space().multivariate; }
std::optional<Turn> Distribution::turn() const { return law_->space().turn; }

std::optional<Turn> Distribution::turn(size_t column) const {
  if (column >= dimension()) fail("there is no column ", column, " among ", dimension());
  return law_->space().turn_of(column);
}

double Distribution::number(std::string_view name) const { return numbers(name)[0]; }

std::vector<double> Distribution::numbers(std::string_view name) const {
  const Parameters all = parameters();
  return parameter_named(all, name).values;
}

std::vector<double> Distribution::matrix(std::string_view name) const {
  std::vector<double> cells = numbers(name);
  const size_t d = numbers("loc").size();
  if (cells.size() == d * d) return cells;
  std::vector<double> full(d * d, 0.0);
  for (size_t j = 0; j < d; ++j) full[j * d + j] = cells[j];
  return full;
}

const std::vector<std::string>& Distribution::columns() const {
  static const std::vector<std::string> kNone;
  return columns_ ? *columns_ : kNone;
}

Distribution Distribution::with_columns(std::vector<std::string> names) const {
  if (!names.empty() && names.size() != dimension()) {
    fail("there are ", names.size(), " column names for ", dimension(), " columns");
  }
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) fail("the column name '", name, "' appears twice");
  }
  Distribution named(law_);
  if (!names.empty()) named.columns_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  return named;
}

std::vector<double> Distribution::mean() const {
  if (is_multivariate() && law_->space().has_angles()) return column_by_column(*this, &Distribution::mean);
  return turn() ? std::vector{law_->resultant().direction} : law_->mean();
}

std::vector<double> Distribution::variance() const {
  if (is_multivariate() && law_->space().has_angles()) return column_by_column(*this, &Distribution::variance);
  return turn() ? std::vector{law_->resultant().variance} : law_->variances();
}

std::vector<double> Distribution::standard_deviation() const {
  if (is_multivariate() && law_->space().has_angles())
    return column_by_column(*this, &Distribution::standard_deviation);
  return turn() ? std::vector{law_->resultant().deviation()} : law_->deviations();
}

std::vector<double> Distribution::covariance() const {
  if (law_->space().has_angles())
    fail("angles have no covariance: use the variance, or the marginal law of the other columns");
  return law_->covariance();
}

std::vector<double> Distribution::mode() const { return law_->mode(); }
double Distribution::entropy() const { return law_->entropy(); }

std::vector<double> Distribution::rvs(size_t count, std::uint64_t seed) const {
  std::vector<double> out(count * dimension());
  rvs(out, seed);
  return out;
}

void Distribution::rvs(std::span<double> out, std::uint64_t seed) const {
  draw_in_pieces(*this, out, seed,
                 [&](Stream stream, size_t first, size_t n) { law_->draw(stream, n, &out[first * dimension()]); });
}

}  // namespace bellmix
