#pragma once

/// The version of these headers. build_info() gives that of the library that was linked.

#define BELLMIX_VERSION "0.1.0"
#define BELLMIX_VERSION_MAJOR 0
#define BELLMIX_VERSION_MINOR 1
#define BELLMIX_VERSION_PATCH 0
