#pragma once

/// The whole library. Bad arguments throw std::invalid_argument, with a message that names them.

#include "bellmix/circular.hpp"
#include "bellmix/data.hpp"
#include "bellmix/distribution.hpp"
#include "bellmix/families.hpp"
#include "bellmix/fit.hpp"
#include "bellmix/io.hpp"
#include "bellmix/limits.hpp"
#include "bellmix/mixture.hpp"
#include "bellmix/partitions.hpp"
#include "bellmix/product.hpp"
#include "bellmix/runtime.hpp"
#include "bellmix/select.hpp"
#include "bellmix/special.hpp"
