# Built by scikit-build-core, from pyproject.toml. The extension has the library linked in.
cmake_minimum_required(VERSION 3.18)
project(ebbpool_python C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
set(ebb_builds_command ON)
add_subdirectory(../.. ebbpool EXCLUDE_FROM_ALL)
include(../../cmake/warnings.cmake)
include(../../cmake/guard_flags.cmake)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE WITH_SOABI ${sources})
set_target_properties(_native PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(_native PRIVATE ../../src)
target_compile_options(_native PRIVATE ${ebb_warnings})
target_link_libraries(_native PRIVATE ebbpool::static Python::NumPy -pthread)
ebb_guard_sources(${sources})
ebb_guard_link(_native)
if(NOT APPLE) # So that it never mixes with a libebbpool that the process also has.
    target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS _native DESTINATION ebbpool)

# What ebbpool.kernels compiles and links a user's header with.
install(DIRECTORY ../../include DESTINATION ebbpool)
add_library(ebbpool_maths STATIC
    "$<FILTER:$<TARGET_OBJECTS:ebbpool_objects>,INCLUDE,/(vector_maths|vector_halves|loader)[.]c[.]>")
add_dependencies(ebbpool_maths ebbpool_objects)
set_target_properties(ebbpool_maths PROPERTIES LINKER_LANGUAGE C)
install(TARGETS ebbpool_maths DESTINATION ebbpool/lib)

add_dependencies(_native ebbpool_command)
ebb_install_command(${SKBUILD_SCRIPTS_DIR} ${SKBUILD_DATA_DIR}/lib)
