function(bellmix_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/kernels/table.cpp$")
add_library(bellmix STATIC ${sources})
add_library(bellmix::bellmix ALIAS bellmix)
bellmix_compile_options(bellmix)
target_include_directories(bellmix PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(bellmix PRIVATE Threads::Threads $<BUILD_INTERFACE:bellmix_eigen> $<BUILD_INTERFACE:bellmix_boost>)
target_compile_definitions(bellmix PRIVATE BOOST_ALL_NO_LIB)
if(BELLMIX_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(bellmix PRIVATE OpenMP::OpenMP_CXX)
endif()

function(bellmix_xsimd_object name source)
  add_library(bellmix_${name} OBJECT ${source})
  bellmix_compile_options(bellmix_${name})
  target_link_libraries(bellmix_${name} PRIVATE bellmix_xsimd)
  target_compile_definitions(bellmix_${name} PRIVATE BELLMIX_LEVEL=${name})
  # Optimised in every configuration: unoptimised kernels would share inline functions between instruction sets.
  # GCC 12 warns inside its own AVX-512 intrinsics.
  target_compile_options(bellmix_${name} PRIVATE ${ARGN} -O2 -ffp-contract=off
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -fno-tree-loop-distribute-patterns>)
  target_sources(bellmix PRIVATE $<TARGET_OBJECTS:bellmix_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  bellmix_xsimd_object(baseline src/kernels/table.cpp)
  bellmix_xsimd_object(avx2 src/kernels/table.cpp -mavx2 -mfma)
  bellmix_xsimd_object(avx512 src/kernels/table.cpp -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  bellmix_xsimd_object(neon src/kernels/table.cpp)
else()
  message(FATAL_ERROR "bellmix builds for x86-64 and 64-bit Arm, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(BELLMIX_PYTHON)
  find_package(pybind11 CONFIG REQUIRED HINTS ${site_packages} PATH_SUFFIXES pybind11/share/cmake/pybind11)
  file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  bellmix_compile_options(_core)
  target_link_libraries(_core PRIVATE bellmix)
  install(TARGETS _core LIBRARY DESTINATION bellmix COMPONENT python)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
endif()

if(BELLMIX_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  add_executable(bellmix_tests ${tests})
  bellmix_compile_options(bellmix_tests)
  target_link_libraries(bellmix_tests PRIVATE bellmix bellmix_boost Threads::Threads)
endif()

if(BELLMIX_FUZZ)
  add_executable(bellmix_fuzz tests/fuzz/loader.cpp)
  target_link_libraries(bellmix_fuzz PRIVATE bellmix -fsanitize=fuzzer)
endif()
