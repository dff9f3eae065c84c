include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ebbpool)
install(TARGETS ebbpool ebbpool_static EXPORT ebbpool-targets)
ebb_install_command(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY bindings/cpp/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(PROGRAMS scripts/ebbpool-lint DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ebbpool)
install(EXPORT ebbpool-targets NAMESPACE ebbpool:: DESTINATION ${package_dir})

write_basic_package_version_file(ebbpool-config-version.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH package_to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/ebbpool ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(cmake/ebbpool-config.cmake.in ebbpool-config.cmake @ONLY)
install(FILES cmake/ebbpool-lint.cmake ${PROJECT_BINARY_DIR}/ebbpool-config.cmake
    ${PROJECT_BINARY_DIR}/ebbpool-config-version.cmake DESTINATION ${package_dir})

# Paths relative to the .pc file, so that the prefix can be chosen at install time, or moved.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ebbpool.flags.in ebbpool.flags @ONLY)
set(at @)
set(pc_private_libraries "-pthread -ldl")
if(WIN32)
    list(JOIN system_libraries " " pc_private_libraries)
    list(JOIN vector_move_flags " " pc_flags)
    string(PREPEND pc_flags " ")
endif()
configure_file(cmake/ebbpool.pc.in ebbpool.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ebbpool.pc ${PROJECT_BINARY_DIR}/ebbpool.flags
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET ebbpool_fortran)
    get_target_property(modules ebbpool_fortran Fortran_MODULE_DIRECTORY)
    install(TARGETS ebbpool_fortran EXPORT ebbpool-targets)
    install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ebbpool/fortran)
    configure_file(cmake/ebbpool-fortran.pc.in ebbpool-fortran.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/ebbpool-fortran.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

# All that is installed, without the tests.
if(top_level)
    add_custom_target(libraries DEPENDS ebbpool ebbpool_static ebbpool_command
        $<TARGET_NAME_IF_EXISTS:ebbpool_fortran>)
endif()
