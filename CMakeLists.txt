cmake_minimum_required(VERSION 3.21)
file(STRINGS cpp/include/bellmix/version.hpp version_line REGEX "^#define BELLMIX_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(bellmix VERSION ${version} LANGUAGES CXX)

option(BELLMIX_PYTHON "Build the Python module" OFF)
option(BELLMIX_TESTS "Build the C++ tests" OFF)
option(BELLMIX_FUZZ "Build the libFuzzer target, with Clang" OFF)
option(BELLMIX_OPENMP "Use OpenMP threads if the compiler has them" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(BELLMIX_PYTHON)
  find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
include(cmake/dependencies.cmake)
add_subdirectory(cpp)
