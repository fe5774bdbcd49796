#include <algorithm>

#include "bellmix/limits.hpp"
#include "distributions/calls.hpp"
#include "distributions/product_law.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

Space space_of(const std::vector<Product::Part>& parts) {
  if (parts.empty()) fail("parts must not be empty");
  Space space{0, true};
  for (const Product::Part& part : parts) space.dimension += part.columns.size();
  if (space.dimension > kMaxColumns) fail("parts have ", space.dimension, " columns, and the limit is ", kMaxColumns);
  std::vector<bool> taken(space.dimension);
  for (size_t index = 0; index < parts.size(); ++index) {
    const auto& [columns, distribution] = parts[index];
    if (columns.size() != distribution.dimension()) {
      fail("part ", index, " names ", columns.size(), " columns, but its ", distribution.kind(), " has ",
           distribution.dimension());
    }
    space.depth = std::max(space.depth, nested(distribution.law().space()).depth);
    for (size_t j = 0; j < columns.size(); ++j) {
      if (columns[j] >= taken.size() || taken[columns[j]]) {
        fail("parts must hold each column from 0 to ", taken.size() - 1, " once, but part ", index, " has column ",
             columns[j]);
      }
      taken[columns[j]] = true;
      if (const std::optional<Turn> turn = distribution.law().space().turn_of(j)) {
        space.turns.resize(space.dimension);
        space.turns[columns[j]] = turn;
      }
    }
  }
  return space;
}

// The columns of `wanted` that a part holds: their places in the part, and in `wanted`.
std::pair<Columns, Columns> held_by(const Product::Part& part, const Columns& wanted) {
  std::pair<Columns, Columns> places;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto found = std::ranges::find(part.columns, wanted[i]);
    if (found == part.columns.end()) continue;
    places.first.push_back(static_cast<size_t>(found - part.columns.begin()));
    places.second.push_back(i);
  }
  return places;
}

}  // namespace

ProductLaw::ProductLaw(std::vector<Product::Part> parts) : Law(space_of(parts)), parts_(std::move(parts)) {
  for (Product::Part& part : parts_) part.distribution = part.distribution.with_columns({});
}

void ProductLaw::draw(Stream stream, size_t n, double* out) const {
  for (size_t index = 0; index < parts_.size(); ++index) {
    const auto& [columns, distribution] = parts_[index];
    const Scratch own(n * columns.size());
    distribution.law().draw(stream.branch(index), n, own.data());
    for (size_t j = 0; j < columns.size(); ++j) {
      for (size_t i = 0; i < n; ++i) out[i * space().dimension + columns[j]] = own[i * columns.size() + j];
    }
  }
}

std::vector<double> ProductLaw::by_column(std::vector<double> (Law::*method)() const) const {
  std::vector<double> values(space().dimension);
  for (const auto& [columns, distribution] : parts_) {
    const std::vector<double> own = (distribution.law().*method)();
    for (size_t j = 0; j < columns.size(); ++j) values[columns[j]] = own[j];
  }
  return values;
}

std::vector<double> ProductLaw::covariance() const {
  const size_t d = space().dimension;
  std::vector<double> matrix(d * d, 0.0);
  for (const auto& [columns, distribution] : parts_) {
    const std::vector<double> own = distribution.law().covariance();
    for (size_t i = 0; i < own.size(); ++i)
      matrix[columns[i / columns.size()] * d + columns[i % columns.size()]] = own[i];
  }
  return matrix;
}

double ProductLaw::entropy() const {
  double sum = 0;
  for (const Product::Part& part : parts_) sum += part.distribution.entropy();
  return sum;
}

// Columns that are neither given nor in the rest are left out, which is asked for only when none is given.
Distribution ProductLaw::conditional(const Columns& given, const std::vector<double>& values,
                                     const Columns& rest) const {
  std::vector<Product::Part> left;
  for (const Product::Part& part : parts_) {
    const auto [own_rest, places] = held_by(part, rest);
    if (places.empty()) continue;
    const auto [own_given, sources] = held_by(part, given);
    left.push_back({places, own_given.empty()
                                ? part.distribution.marginal(own_rest)
                                : part.distribution.law().conditional(own_given, picked(values, sources), own_rest)});
  }
  if (left.size() == 1) return left[0].distribution;
  return Product(left);
}

Distribution ProductLaw::on_turns(const Turns& turns) const {
  std::vector<Product::Part> moved = parts_;
  for (Product::Part& part : moved) part.distribution = moved_to_turns(part.distribution, picked(turns, part.columns));
  return Product(moved);
}

Product::Product(const std::vector<Part>& parts) : Distribution(std::make_shared<ProductLaw>(parts)) {}

std::vector<Product::Part> Product::parts() const {
  std::vector<Part> named = static_cast<const ProductLaw&>(law()).parts();
  for (Part& part : named) {
    if (!columns().empty()) part.distribution = part.distribution.with_columns(picked(columns(), part.columns));
  }
  return named;
}

}  // namespace bellmix
