// The Gaussian and t families.

#include <array>

#include "data/collinearity.hpp"
#include "data/overview.hpp"
#include "families/elliptical/closed_form.hpp"
#include "families/elliptical/elliptical.hpp"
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
    .background = &kUniform};

}  // namespace bellmix
