#include "families/registry.hpp"

#include <array>
#include <vector>

#include "support/errors.hpp"

namespace bellmix {

extern const FamilyEntry kGaussianFamily, kStudentFamily, kVonMisesFamily, kWrappedNormalFamily, kProjectedNormalFamily,
    kVonMisesFisherFamily, kUniformFamily, kBernoulliFamily;
extern const KindEntry kNormal, kStudentT, kMultivariateNormal, kMultivariateT, kVonMises, kWrappedNormal,
    kProjectedNormal, kVonMisesFisher, kUniform, kBernoulli;

namespace {

constexpr std::array kFamilies = {&kGaussianFamily,      &kStudentFamily,         &kVonMisesFamily,
                                  &kWrappedNormalFamily, &kProjectedNormalFamily, &kVonMisesFisherFamily,
                                  &kUniformFamily,       &kBernoulliFamily};
constexpr std::array kKinds = {&kNormal,        &kStudentT,        &kMultivariateNormal, &kMultivariateT, &kVonMises,
                               &kWrappedNormal, &kProjectedNormal, &kVonMisesFisher,     &kUniform,       &kBernoulli};

template <class Entries>
const auto& look_up(const Entries& entries, std::string_view name, std::string_view what) {
  for (const auto* entry : entries) {
    if (entry->name == name) return *entry;
  }
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const auto* entry : entries) names.push_back(entry->name);
  fail(what, " must be one of ", quoted_list(names), ", but is '", name.substr(0, 60), "'");
}

}  // namespace

const FamilyEntry& family_named(std::string_view name) { return look_up(kFamilies, name, "family"); }
const KindEntry& kind_named(std::string_view name) { return look_up(kKinds, name, "the kind of distribution"); }

}  // namespace bellmix
