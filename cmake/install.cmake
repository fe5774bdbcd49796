# Installs the library, its headers and the files for find_package(bellmix).

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bellmix)
set(BELLMIX_USES_OPENMP OFF)
if(BELLMIX_OPENMP AND OpenMP_CXX_FOUND)
  set(BELLMIX_USES_OPENMP ON)
endif()
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/bellmixConfig.cmake.in bellmixConfig.cmake
  INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(bellmixConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS bellmix EXPORT bellmixTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/cpp/include/bellmix DESTINATION include)
install(EXPORT bellmixTargets NAMESPACE bellmix:: DESTINATION ${config_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bellmixConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/bellmixConfigVersion.cmake
  DESTINATION ${config_folder})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/licenses DESTINATION ${CMAKE_INSTALL_DOCDIR})
