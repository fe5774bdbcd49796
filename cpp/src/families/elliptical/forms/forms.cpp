// Every form, in the order of CovarianceType.

#include <array>

#include "families/elliptical/forms/shapes.hpp"
#include "families/elliptical/forms/sharing.hpp"
#include "families/registry.hpp"

namespace bellmix {
namespace {

using enum CovarianceType;

constexpr FormDescriptor kDiag{"diag", {diag, false, false, false}, &kOwn<DiagonalShape>, &kOwn<DiagonalShape>};
constexpr FormDescriptor kSpherical{
    "spherical", {spherical, false, true, false}, &kOwn<SphereShape>, &kOwn<DiagonalShape>};
constexpr FormDescriptor kTied{"tied", {tied, true, false, true}, &kShared<FullShape>, &kShared<DiagonalShape>};
constexpr FormDescriptor kTiedDiag{
    "tied_diag", {tied_diag, false, false, true}, &kShared<DiagonalShape>, &kShared<DiagonalShape>};
constexpr FormDescriptor kTiedSpherical{
    "tied_spherical", {tied_spherical, false, true, true}, &kShared<SphereShape>, &kShared<DiagonalShape>};
constexpr FormDescriptor kFull{"full", {full, true, false, false}, &kOwn<FullShape>, &kOwn<DiagonalShape>};

constexpr std::array kForms = {&kFull, &kDiag, &kSpherical, &kTied, &kTiedDiag, &kTiedSpherical};

}  // namespace

std::span<const FormDescriptor* const> all_forms() { return kForms; }

}  // namespace bellmix
