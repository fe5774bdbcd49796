#pragma once

/// Saved models: one versioned JSON format, exact to the bit, which Python reads and writes too.
/// A file that is not a valid model throws std::invalid_argument, and one that cannot be read or written throws
/// std::filesystem::filesystem_error.

#include <filesystem>
#include <string>
#include <string_view>

#include "bellmix/distribution.hpp"

namespace bellmix {

std::string to_json(const Distribution& distribution);
Distribution from_json(std::string_view text);

/// Replaces the file in one step, so a failure leaves the old one whole.
void save(const Distribution& distribution, const std::filesystem::path& path);
Distribution load(const std::filesystem::path& path);

}  // namespace bellmix
