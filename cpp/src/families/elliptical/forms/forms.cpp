// Every form, in the order of CovarianceType. The letters are mclust's: volume, shape and orientation are each equal,
// variable, or those of the identity.

#include <array>

#include "families/elliptical/forms/axes.hpp"
#include "families/elliptical/forms/shapes.hpp"
#include "families/elliptical/forms/sharing.hpp"
#include "families/elliptical/forms/volumes.hpp"
#include "families/elliptical/scales.hpp"
#include "families/registry.hpp"

namespace bellmix {
namespace {

using enum CovarianceType;

constexpr FormTraits traits_of(CovarianceType type, std::string_view code) {
  const bool spherical = code[1] == 'I';
  const bool correlated = code[2] != 'I';
  return {.type = type,
          .correlated = correlated,
          .spherical = spherical,
          .tied = code.find('V') == std::string_view::npos,
          .code = code,
          .follows_units = !spherical && (!correlated || code[1] == code[2])};
}

const Proportional<DiagonalShape> kProportionalDiagonals;
const Proportional<FullShape> kProportionalMatrices;
const EqualVolumes<DiagonalShape> kEqualVolumeDiagonals;
const EqualVolumes<FullShape> kEqualVolumeMatrices;
constinit const CommonAxes kEqualVolumesOnCommonAxes(kEqualVolumeDiagonals);
constinit const CommonAxes kDiagonalsOnCommonAxes(kOwn<DiagonalShape>);
constinit const OwnAxes kOneDiagonalOnOwnAxes(kShared<DiagonalShape>);
constinit const OwnAxes kProportionalOnOwnAxes(kProportionalDiagonals);

constexpr FormDescriptor kFull{"full", traits_of(full, "VVV"), &kOwn<FullShape>};
constexpr FormDescriptor kDiag{"diag", traits_of(diag, "VVI"), &kOwn<DiagonalShape>};
constexpr FormDescriptor kSpherical{"spherical", traits_of(spherical, "VII"), &kOwn<SphereShape>};
constexpr FormDescriptor kTied{"tied", traits_of(tied, "EEE"), &kShared<FullShape>};
constexpr FormDescriptor kTiedDiag{"tied_diag", traits_of(tied_diag, "EEI"), &kShared<DiagonalShape>};
constexpr FormDescriptor kTiedSpherical{"tied_spherical", traits_of(tied_spherical, "EII"), &kShared<SphereShape>};

constexpr FormDescriptor linked(CovarianceType type, std::string_view code, const ScaleForm& scale) {
  const FormTraits traits = traits_of(type, code);
  return {code, traits, &scale, traits.correlated ? &kFull : &kDiag, traits.correlated ? &kTied : &kTiedDiag};
}

constexpr FormDescriptor kVei = linked(VEI, "VEI", kProportionalDiagonals);
constexpr FormDescriptor kEvi = linked(EVI, "EVI", kEqualVolumeDiagonals);
constexpr FormDescriptor kVee = linked(VEE, "VEE", kProportionalMatrices);
constexpr FormDescriptor kEve = linked(EVE, "EVE", kEqualVolumesOnCommonAxes);
constexpr FormDescriptor kVve = linked(VVE, "VVE", kDiagonalsOnCommonAxes);
constexpr FormDescriptor kEev = linked(EEV, "EEV", kOneDiagonalOnOwnAxes);
constexpr FormDescriptor kVev = linked(VEV, "VEV", kProportionalOnOwnAxes);
constexpr FormDescriptor kEvv = linked(EVV, "EVV", kEqualVolumeMatrices);
constexpr FormDescriptor kFactor{"factor", {factor, true, false, false, "", true, true}, nullptr};

constexpr std::array kForms = {&kFull, &kDiag, &kSpherical, &kTied, &kTiedDiag, &kTiedSpherical, &kVei,   &kEvi,
                               &kVee,  &kEve,  &kVve,       &kEev,  &kVev,      &kEvv,           &kFactor};

}  // namespace

std::span<const FormDescriptor* const> all_forms() { return kForms; }

const ScaleForm& scale_form_of(const Group& group) {
  if (group.columns.size() > 1) return *group.form->scale;
  return *(group.is_tied() ? kTiedDiag : kDiag).scale;
}

}  // namespace bellmix
