#pragma once

// All that the search and the fit may know of a family.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "bellmix/distribution.hpp"

namespace bellmix {

class Family;
class Overview;
struct Group;

// What a parameter does, whatever its name.
enum class Role : std::uint8_t {
  location,       // one entry for each column
  deviation,      // a number, in the column's unit
  matrix,         // a covariance or scale matrix, or its diagonal
  loadings,       // a row for each column, whose outer square is added to the matrix
  concentration,  // one over a squared deviation in radians; infinite for a point
  tail,           // degrees of freedom
  other,
};

constexpr bool is_scale(Role role) { return role == Role::deviation || role == Role::matrix; }

struct ParameterRole {
  std::string_view name;
  Role role;
};

// A class of distribution. Its name is empty where a family has none for a shape of data.
struct Kind {
  std::string_view name = {};
  std::span<const ParameterRole> parameters = {};  // those that a fit can estimate or hold
  std::shared_ptr<const Law> (*make)(const Parameters& parameters) = nullptr;

  template <class Value, class Field>
  std::optional<std::size_t> index_where(Field ParameterRole::* field, const Value& value) const {
    const auto found = std::ranges::find(parameters, value, field);
    return found == parameters.end() ? std::nullopt : std::optional<std::size_t>(found - parameters.begin());
  }
  std::optional<std::size_t> index_of(std::string_view parameter) const {
    return index_where(&ParameterRole::name, parameter);
  }
  std::optional<std::size_t> index_of(Role role) const { return index_where(&ParameterRole::role, role); }
  Role role_of(std::string_view parameter) const {
    const std::optional<std::size_t> index = index_of(parameter);
    return index ? parameters[*index].role : Role::other;
  }
};

// How starts measure the distance between rows.
enum class Geometry : std::uint8_t {
  flat,
  circle,  // each column is an angle, and a group of its own
  sphere,  // a row is a direction
};

struct FamilyDescriptor {
  std::string_view name;
  Kind sequence = {};
  Kind table = {};
  Geometry geometry = Geometry::flat;

  // Refuses data that the family cannot model, and fills in the group's profiles. Angles are profiled for it.
  void (*profile)(const Overview& data, Group& group) = nullptr;
  std::unique_ptr<Family> (*make)(const std::shared_ptr<const Group>& group, std::size_t components) = nullptr;
  // The work of a pass for each row, roughly in cycles. The search counts its budget in it, so changing it changes
  // fits. To correct the scheduler's estimate, override Family::cycles_per_row.
  double (*search_cost)(const Group& group, std::size_t components) = nullptr;

  // The rest are optional.
  bool has_forms = false;    // it takes covariance_type and reg_covar
  bool has_prior = true;     // its Family has apply_prior; otherwise the search maximises the likelihood
  bool has_mixtures = true;  // of several components
  const FamilyDescriptor* angles = nullptr;      // models the angles beside its own columns
  const FamilyDescriptor* background = nullptr;  // the flat component that can stand beside its own
  const FamilyDescriptor* low_rank = nullptr;    // stands in for it under a form of low rank
  // Refuses profiles from which its parameters cannot be estimated. `what` names the model in the message.
  void (*check)(const Overview& data, const Group& group, std::string_view what) = nullptr;
  // One component's fit to plain rows. It gives nothing for rows that need the checks and floors of a whole fit.
  std::optional<Distribution> (*closed_form)(const DataView& x, bool multivariate, const Circle& circle) = nullptr;

  bool has(Role role) const { return sequence.index_of(role) || table.index_of(role); }
};

template <class Concrete>
std::unique_ptr<Family> make_family(const std::shared_ptr<const Group>& group, std::size_t components) {
  return std::make_unique<Concrete>(group, components);
}

}  // namespace bellmix
