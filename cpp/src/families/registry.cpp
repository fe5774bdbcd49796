#include "families/registry.hpp"

#include <array>
#include <vector>

#include "support/errors.hpp"

namespace bellmix {

extern const FamilyDescriptor kGaussian, kStudent, kVonMises, kWrappedNormal, kProjectedNormal, kVonMisesFisher,
    kUniform, kBernoulli;

namespace {

constexpr std::array kFamilies = {&kGaussian,        &kStudent,        &kVonMises, &kWrappedNormal,
                                  &kProjectedNormal, &kVonMisesFisher, &kUniform,  &kBernoulli};

// `names` gives those that an entry goes by, of which some may be empty.
template <class Entry, class Names>
const Entry& look_up(std::span<const Entry* const> entries, const Names& names, std::string_view name,
                     std::string_view what) {
  for (const Entry* entry : entries) {
    if (const auto own = names(*entry); !name.empty() && std::ranges::find(own, name) != own.end()) return *entry;
  }
  std::vector<std::string_view> known;
  for (const Entry* entry : entries) {
    for (const std::string_view own : names(*entry)) {
      if (!own.empty() && std::ranges::find(known, own) == known.end()) known.push_back(own);
    }
  }
  fail(what, " must be one of ", quoted_list(known), ", but is '", name.substr(0, 60), "'");
}

constexpr auto kOwnName = [](const auto& entry) { return std::array{entry.name}; };

}  // namespace

std::span<const FamilyDescriptor* const> all_families() { return kFamilies; }
const FamilyDescriptor& family_named(std::string_view name) {
  return look_up(all_families(), kOwnName, name, "family");
}

const FamilyDescriptor* family_under(const FamilyDescriptor* family, const FormDescriptor* form) {
  return form != nullptr && form->traits.low_rank && family->low_rank != nullptr ? family->low_rank : family;
}

const FamilyDescriptor& family_of_kind(std::string_view kind) {
  const auto kinds = [](const FamilyDescriptor& family) { return std::array{family.sequence.name, family.table.name}; };
  for (const FamilyDescriptor* family : all_families()) {
    if (family->low_rank != nullptr && family->low_rank->table.name == kind) return *family->low_rank;
  }
  return look_up(all_families(), kinds, kind, "the kind of distribution");
}

const Kind& kind_named(std::string_view kind) {
  const FamilyDescriptor& family = family_of_kind(kind);
  return family.sequence.name == kind ? family.sequence : family.table;
}

const FormDescriptor& form_of(CovarianceType type) {
  const auto index = static_cast<size_t>(type);
  if (index >= all_forms().size()) fail("there is no covariance_type number ", index);
  return *all_forms()[index];
}

std::string_view to_string(CovarianceType type) { return form_of(type).name; }

CovarianceType covariance_type_named(std::string_view name) {
  const auto names = [](const FormDescriptor& form) { return std::array{form.name, form.traits.code}; };
  return look_up(all_forms(), names, name, "covariance_type").traits.type;
}

std::vector<FormTraits> covariance_types() {
  std::vector<FormTraits> listed;
  for (const FormDescriptor* form : all_forms()) listed.push_back(form->traits);
  return listed;
}

std::vector<FamilyTraits> families() {
  std::vector<FamilyTraits> listed;
  for (const FamilyDescriptor* family : all_families())
    listed.push_back({family->name, family->sequence.name, family->table.name, family->has_forms});
  return listed;
}

}  // namespace bellmix
