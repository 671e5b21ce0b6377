# Two components, and so two Debian packages: pixstat, and libpixstat-dev for the C++ library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(helper_folder lib/pixstat)
set(manual ${PROJECT_BINARY_DIR}/manual)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pixstat)

add_custom_command(
  OUTPUT ${manual}/pixstat.1.gz ${manual}/pixstat ${manual}/_pixstat ${manual}/pixstat.fish
  COMMAND ${PROJECT_SOURCE_DIR}/tools/manual.sh $<TARGET_FILE:pixstat> ${manual}
  DEPENDS pixstat ${PROJECT_SOURCE_DIR}/tools/manual.sh
  COMMENT "Making the man page and the completions")
add_custom_target(manual ALL DEPENDS ${manual}/pixstat.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS pixstat DESTINATION bin)
get_property(helper_programs GLOBAL PROPERTY PIXSTAT_HELPER_PROGRAMS)
install(TARGETS ${helper_programs} DESTINATION ${helper_folder})
# The libraries of pixstat-NAME go into the folder NAME beside it.
function(bundle_libraries name conda)
  install(CODE "set(helper $<TARGET_FILE:pixstat-${name}>)\nset(conda ${conda})\nset(folder ${helper_folder}/${name})")
  install(SCRIPT cmake/bundle_libraries.cmake)
endfunction()
if(TARGET pixstat-arrow AND PIXSTAT_BUNDLE_ARROW)
  bundle_libraries(arrow ${PIXSTAT_ARROW})
endif()
if(OWN_HDF5_LIBRARY)
  bundle_libraries(hdf5 ${PIXSTAT_HDF5})
endif()
install(FILES ${manual}/pixstat.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/pixstat DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/pixstat.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh looks only in the first of these below /usr, and only in the second below /usr/local.
install(FILES ${manual}/_pixstat DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${manual}/_pixstat DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set_target_properties(pixstat_core PROPERTIES EXPORT_NAME pixstat)
target_link_options(pixstat_core INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${helper_folder}>)
install(TARGETS pixstat_core EXPORT pixstat-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/pixstat TYPE INCLUDE)
install(EXPORT pixstat-targets NAMESPACE pixstat:: DESTINATION ${config_folder})
write_basic_package_version_file(pixstat-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/pixstat-config.cmake cmake/core_dependencies.cmake ${PROJECT_BINARY_DIR}/pixstat-config-version.cmake
        DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL program library)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pixstat authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "exact per-channel statistics of image datasets")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME pixstat)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "A command line and a server for a dataset's mean and standard deviation.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PIXSTAT_ARROW}/lib ${PIXSTAT_HDF5}/lib)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "libcurl4 (>= 7.85), ca-certificates")  # It is opened on need, not linked.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libpixstat-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, for find_package(pixstat).")
execute_process(COMMAND bash -c "source tools/packages.sh && IFS=, && echo \"\${library_packages[*]}\""
                WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE library_packages OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "pixstat (= ${PROJECT_VERSION}),${library_packages}")
include(CPack)
