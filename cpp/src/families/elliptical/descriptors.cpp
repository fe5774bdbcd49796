// The Gaussian and t families.

#include <array>

#include "data/collinearity.hpp"
#include "data/overview.hpp"
#include "families/elliptical/closed_form.hpp"
#include "families/elliptical/elliptical.hpp"
#include "families/elliptical/factor/factor.hpp"
#include "families/elliptical/laws.hpp"

namespace bellmix {

extern const FamilyDescriptor kVonMises, kUniform;

namespace {

void profile(const Overview& data, Group& group) {
  group.profiles = profile_lines(data, group.columns);
  for (size_t j = 0; j < group.columns.size(); ++j) {
    if (group.settings.multivariate && !group.profiles[j].constant && group.profiles[j].local_spread > 1e155)
      fail(data.describe(group.columns[j]), " of X has a variance outside the range of float64: rescale it");
    if (std::sqrt(group.settings.reg_covar) > 1e100 * group.profiles[j].spread)
      fail("reg_covar is over 1e200 times the variance of ", data.describe(group.columns[j]), " of X");
  }
  if (group.has_correlations()) find_collinear_columns(data.glance(), group.columns, group.profiles);
}

constexpr ParameterRole kLoc{"loc", Role::location};
constexpr ParameterRole kScale{"scale", Role::deviation};
constexpr ParameterRole kDf{"df", Role::tail};
constexpr std::array kNormalRoles = {kLoc, kScale};
constexpr std::array kStudentRoles = {kLoc, kScale, kDf};
constexpr std::array kMultivariateNormalRoles = {kLoc, ParameterRole{"cov", Role::matrix}};
constexpr std::array kMultivariateStudentRoles = {kLoc, ParameterRole{"shape", Role::matrix}, kDf};
constexpr ParameterRole kNoise{"noise", Role::matrix};
constexpr ParameterRole kLoadings{"loadings", Role::loadings};
constexpr std::array kFactorNormalRoles = {kLoc, kNoise, kLoadings};
constexpr std::array kFactorStudentRoles = {kLoc, kNoise, kDf, kLoadings};

void check_rank(const Overview& data, const Group& group, std::string_view /*what*/) {
  const size_t rank = group.settings.rank;
  if (data.usable_rows() < rank + 2)
    fail("rank ", rank, " fits ", rank + 1, " rows exactly, and X has only ", data.usable_rows(), " usable rows");
}

constexpr FamilyDescriptor of_low_rank(std::string_view name, Kind kind) {
  return {.name = name,
          .table = kind,
          .profile = profile,
          .make = make_family<FactorFamily>,
          .search_cost = FactorFamily::search_cost_of,
          .has_forms = true,
          .angles = &kVonMises,
          .background = &kUniform,
          .check = check_rank};
}

constexpr FamilyDescriptor kFactorGaussian =
    of_low_rank("gaussian", {"FactorNormal", kFactorNormalRoles, make_factor_normal});
constexpr FamilyDescriptor kFactorStudent = of_low_rank("t", {"FactorT", kFactorStudentRoles, make_factor_student});

}  // namespace

extern constexpr FamilyDescriptor kGaussian{
    .name = "gaussian",
    .sequence = {"Normal", kNormalRoles, make_normal},
    .table = {"MultivariateNormal", kMultivariateNormalRoles, make_multivariate_normal},
    .profile = profile,
    .make = make_family<Elliptical>,
    .search_cost = Elliptical::search_cost_of,
    .has_forms = true,
    .angles = &kVonMises,
    .background = &kUniform,
    .low_rank = &kFactorGaussian,
    .closed_form = closed_form_gaussian};

extern constexpr FamilyDescriptor kStudent{
    .name = "t",
    .sequence = {"StudentT", kStudentRoles, make_student},
    .table = {"MultivariateT", kMultivariateStudentRoles, make_multivariate_student},
    .profile = profile,
    .make = make_family<Elliptical>,
    .search_cost = Elliptical::search_cost_of,
    .has_forms = true,
    .angles = &kVonMises,
    .background = &kUniform,
    .low_rank = &kFactorStudent};

}  // namespace bellmix
