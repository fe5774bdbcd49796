#pragma once

/// Larger requests are refused before any row is read.

#include <cstddef>

namespace bellmix {

constexpr std::size_t kMaxColumns = 65'536;
/// In a fit.
constexpr std::size_t kMaxFittedComponents = 4'096;
/// In a Mixture that is built by hand or loaded.
constexpr std::size_t kMaxComponents = 65'536;
/// Of mixtures and products within each other.
constexpr std::size_t kMaxNesting = 16;
/// The numbers in a fit's locations and scales: 253 full components on 512 columns, or one on 8,190.
constexpr std::size_t kMaxModelSize = std::size_t{1} << 25;
/// Of a saved model. That is about 20 million numbers.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 29;

}  // namespace bellmix
