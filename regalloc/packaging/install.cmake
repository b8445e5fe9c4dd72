# What a client of the target `spillway` sees, and the rules for installing and packaging it.
include(GNUInstallDirs)

target_compile_features(spillway PUBLIC cxx_std_20)
target_include_directories(spillway PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/regalloc/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/spill/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The source interface is stable within a major version, and the binary one within a minor version.
set_target_properties(spillway PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(spillway PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
  set_target_properties(spillway PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

# The same library for a client of host.h, which needs only C++17, and for one of spillway_c.h, which may have no C++
# compiler to bring the run-time libraries.
get_target_property(SPILLWAY_LIBRARY_TYPE spillway TYPE)
set(cxx_runtime "")
if(SPILLWAY_LIBRARY_TYPE STREQUAL "STATIC_LIBRARY")
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
endif()
get_target_property(public_includes spillway INTERFACE_INCLUDE_DIRECTORIES)
foreach(client host c)
  add_library(spillway_${client} INTERFACE)
  add_library(spillway::${client} ALIAS spillway_${client})
  set_target_properties(spillway_${client} PROPERTIES EXPORT_NAME ${client})
  target_include_directories(spillway_${client} INTERFACE ${public_includes})
  target_link_libraries(spillway_${client} INTERFACE $<LINK_ONLY:spillway>)
endforeach()
target_compile_features(spillway_host INTERFACE cxx_std_17)
target_link_libraries(spillway_host INTERFACE ${SPILLWAY_PUBLIC_ABSL})
target_link_libraries(spillway_c INTERFACE ${cxx_runtime})

option(SPILLWAY_INSTALL "Add Spillway's install rules" ${PROJECT_IS_TOP_LEVEL})
if(NOT SPILLWAY_INSTALL)
  return()
endif()

install(TARGETS spillway spillway_host spillway_c EXPORT spillway-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/regalloc/include/spillway ${PROJECT_SOURCE_DIR}/spill/include/spillway
        TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
if(TARGET spillsim)
  if(SPILLWAY_LIBRARY_TYPE STREQUAL "SHARED_LIBRARY")
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(spillsim PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  endif()
  install(TARGETS spillsim)
endif()

# find_package(spillway)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spillway)
set(generated ${PROJECT_BINARY_DIR}/packaging)
install(EXPORT spillway-targets NAMESPACE spillway:: DESTINATION ${package_dir})
configure_file(${CMAKE_CURRENT_LIST_DIR}/spillway-config.cmake.in ${generated}/spillway-config.cmake @ONLY)
write_basic_package_version_file(${generated}/spillway-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/spillway-config.cmake ${generated}/spillway-config-version.cmake DESTINATION ${package_dir})

# pkg-config. Paths count from the file itself, so the prefix can be chosen at install time, or moved.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_requires ${SPILLWAY_PUBLIC_ABSL})
if(SPILLWAY_LIBRARY_TYPE STREQUAL "STATIC_LIBRARY")
  list(APPEND pc_requires ${SPILLWAY_PRIVATE_ABSL})
endif()
list(TRANSFORM pc_requires REPLACE "::" "_")
list(JOIN pc_requires ", " pc_requires)
list(TRANSFORM cxx_runtime PREPEND " -l" OUTPUT_VARIABLE pc_runtime)
list(JOIN pc_runtime "" pc_runtime)
configure_file(${CMAKE_CURRENT_LIST_DIR}/spillway.pc.in ${generated}/spillway.pc @ONLY)
install(FILES ${generated}/spillway.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# cpack makes one .deb, with spillsim, the library and its headers.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Spillway authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The spillsim command, and the C++ library with its headers.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libboost-dev, libigc-tools")
  include(CPack)
endif()
