# Built by scikit-build-core, from pyproject.toml. The extension has the library linked in.
cmake_minimum_required(VERSION 3.18)
project(ebbpool_python C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
set(ebb_cache_only ON)
add_subdirectory(../.. ebbpool EXCLUDE_FROM_ALL)
include(../../cmake/warnings.cmake)
include(../../cmake/guard_flags.cmake)

python_add_library(_native MODULE WITH_SOABI native.c)
target_include_directories(_native PRIVATE ../../src)
target_compile_options(_native PRIVATE ${ebb_warnings})
target_link_libraries(_native PRIVATE ebbpool::static Python::NumPy)
ebb_guard_sources(native.c)
ebb_guard_link(_native)
if(NOT APPLE) # So that it never mixes with a libebbpool that the process also has.
    target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS _native DESTINATION ebbpool)

add_dependencies(_native ebbpool_command)
ebb_install_command(${SKBUILD_SCRIPTS_DIR} ${SKBUILD_DATA_DIR}/lib)
