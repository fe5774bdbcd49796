#pragma once

/// Larger requests are refused before any row is read.

#include <cstddef>

namespace bellmix {

constexpr std::size_t kMaxColumns = 65'536;
/// In a fit.
constexpr std::size_t kMaxFittedComponents = 4'096;
/// That a selection goes on to, if the counts are left to it.
constexpr std::size_t kMaxSelectedComponents = 100;
/// Of the factor form, and of loadings.
constexpr std::size_t kMaxRank = 256;
/// In the forms that estimate axes: EVE, VVE, EEV and VEV.
constexpr std::size_t kMaxTurnedColumns = 512;
/// In a Mixture that is built by hand or loaded.
constexpr std::size_t kMaxComponents = 65'536;
/// Of mixtures and products within each other.
constexpr std::size_t kMaxNesting = 16;
/// The numbers in a fit's locations and scales: 253 full components on 512 columns, or one on 8,190.
constexpr std::size_t kMaxModelSize = std::size_t{1} << 25;
/// Of a saved model. That is about 20 million numbers.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 29;

}  // namespace bellmix
