# cmake -S examples/embed -B build/embed -DCMAKE_PREFIX_PATH=<where bellmix is installed>
# With -DBELLMIX_SOURCE=<a checkout>, it builds the library itself instead.
cmake_minimum_required(VERSION 3.21)
project(embed LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(BELLMIX_SOURCE)
  add_subdirectory(${BELLMIX_SOURCE} bellmix)
else()
  find_package(bellmix REQUIRED)
endif()

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE bellmix::bellmix)
