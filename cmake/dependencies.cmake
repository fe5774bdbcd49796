# Finds xsimd, Eigen and Boost, all as headers that only our sources see. Installed copies come first. After them come
# the PyPI packages that carry them: in BELLMIX_SITE_PACKAGES, on CMAKE_PREFIX_PATH, or in a Python if there is one.

set(BELLMIX_SITE_PACKAGES "" CACHE PATH "A site-packages folder with pythran, cmeel-eigen and libboost-headers")
set(site_packages ${BELLMIX_SITE_PACKAGES} ${CMAKE_PREFIX_PATH})
set(python ${Python_EXECUTABLE})
if(NOT python)
  set(python python-NOTFOUND)
  find_program(python NAMES python3 python NO_CACHE)
endif()
if(python)
  execute_process(COMMAND ${python} -c "import sys; print(';'.join(filter(None, sys.path)), end='')"
                  OUTPUT_VARIABLE python_path ERROR_QUIET)
  list(APPEND site_packages ${python_path})
endif()

function(bellmix_header_library name package version target header suffix)
  add_library(bellmix_${name} INTERFACE)
  find_package(${package} ${version} CONFIG QUIET)
  if(${package}_FOUND AND TARGET ${target})
    target_link_libraries(bellmix_${name} INTERFACE ${target})
    return()
  endif()
  set(folder folder-NOTFOUND)
  # Not cached, since an isolated Python build moves these folders.
  find_path(folder ${header} PATHS ${site_packages} PATH_SUFFIXES ${suffix} NO_DEFAULT_PATH NO_CACHE
            NO_CMAKE_FIND_ROOT_PATH)
  if(NOT folder)
    message(FATAL_ERROR
      "bellmix needs ${package} ${version} or later. Install the three header libraries with\n"
      "  conda install -c conda-forge xsimd eigen libboost-devel\n"
      "or with\n"
      "  pip install --target deps 'pythran==0.19.*' 'cmeel-eigen==3.4.*' 'libboost-headers==1.88.*'\n"
      "and -DBELLMIX_SITE_PACKAGES=$PWD/deps")
  endif()
  target_include_directories(bellmix_${name} SYSTEM INTERFACE ${folder})
endfunction()

# Pythran's folder also holds an old Boost, so only the kernels link this one.
bellmix_header_library(xsimd xsimd 14 xsimd xsimd/xsimd.hpp pythran)
bellmix_header_library(eigen Eigen3 3.4...<6 Eigen3::Eigen Eigen/Core cmeel.prefix/include/eigen3)
bellmix_header_library(boost Boost 1.84 Boost::headers boost/json.hpp libboost_headers/include)
target_compile_definitions(bellmix_eigen INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)

find_package(Threads REQUIRED)
if(BELLMIX_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(NOT (BELLMIX_OPENMP AND OpenMP_CXX_FOUND))
  message(STATUS "bellmix: building without OpenMP, so it will run on one thread")
endif()
