#pragma once

/// The whole library. errors.hpp says what it throws. Every function may be called from several threads at once.

#include "bellmix/circular.hpp"
#include "bellmix/classes.hpp"
#include "bellmix/criteria.hpp"
#include "bellmix/data.hpp"
#include "bellmix/distribution.hpp"
#include "bellmix/errors.hpp"
#include "bellmix/families.hpp"
#include "bellmix/fit.hpp"
#include "bellmix/groups.hpp"
#include "bellmix/io.hpp"
#include "bellmix/limits.hpp"
#include "bellmix/mixture.hpp"
#include "bellmix/options.hpp"
#include "bellmix/partitions.hpp"
#include "bellmix/product.hpp"
#include "bellmix/runtime.hpp"
#include "bellmix/select.hpp"
#include "bellmix/special.hpp"
#include "bellmix/variational.hpp"
#include "bellmix/version.hpp"
