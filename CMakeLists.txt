cmake_minimum_required(VERSION 3.18)

file(STRINGS include/ebbpool/base.h version REGEX "^#define EBB_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version "." version)
project(ebbpool VERSION ${version} LANGUAGES C DESCRIPTION "Scoped array pools for CPUs and GPUs")

if(MSVC)
    message(FATAL_ERROR "On Windows, ebbpool needs mingw-w64's gcc or clang, as in MSYS2, and not MSVC")
endif()

# Changes whenever a layout or a constant under include/ebbpool/internal does.
set(abi_version 1)

# As a subproject it builds only what is linked, installs nothing unasked, and enables no language.
set(top_level OFF)
set(on_demand EXCLUDE_FROM_ALL)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(top_level ON)
    option(BUILD_TESTING "Build the tests and the examples" ON)
    option(EBB_WERROR "Treat warnings as errors" OFF)
    option(EBB_FORTRAN "Build the Fortran module, if there is a compiler" ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    include(CheckLanguage)
    if(EBB_FORTRAN AND NOT CMAKE_CROSSCOMPILING)
        check_language(Fortran)
    endif()
    if(EBB_FORTRAN AND CMAKE_Fortran_COMPILER)
        enable_language(Fortran)
    endif()
endif()
option(EBB_INSTALL "Add ebbpool's install rules" ${top_level})
if(EBB_INSTALL)
    set(on_demand)
    include(GNUInstallDirs)
endif()

include(cmake/warnings.cmake)
include(cmake/guard_flags.cmake)
include(cmake/exceptions.cmake)
set(system_libraries -pthread ${CMAKE_DL_LIBS})
if(WIN32)
    include(cmake/windows.cmake)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/src/os/posix/[^/]*$")
else()
    list(FILTER sources EXCLUDE REGEX "/src/os/windows/[^/]*$")
endif()
ebb_guard_sources(${sources})

# The two libraries share their objects, but for those that use thread-local variables. The cache
# reads one in the inline functions of its headers.
set(thread_local_sources)
foreach(source ${sources})
    file(STRINGS ${source} mentions REGEX "EBB_THREAD_LOCAL|EBB_OWN|ebb_internal_cpu_pool")
    if(mentions OR source MATCHES "/src/cache/[^/]*$")
        list(APPEND thread_local_sources ${source})
    endif()
endforeach()
list(REMOVE_ITEM sources ${thread_local_sources})

# The operations take most of the time to build. The command and `make demo` link the rest, as
# ebbpool_core, and so need not wait for them.
file(GLOB_RECURSE operation_sources src/ops/*.c src/expr/*.c src/loops/formulas/*.c)
list(FILTER operation_sources EXCLUDE REGEX "/(fill|copy|libraries)\\.c$")
function(add_objects name)
    set(core ${ARGN})
    list(REMOVE_ITEM core ${operation_sources})
    list(REMOVE_ITEM ARGN ${core})
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${core})
    set(${name}_operations ${ARGN} PARENT_SCOPE)
endfunction()
add_objects(ebbpool_objects ${sources})
add_objects(ebbpool_shared_objects ${thread_local_sources})
set(compiled_targets ebbpool_objects ebbpool_shared_objects ebbpool ebbpool_static)
set(common_objects $<TARGET_OBJECTS:ebbpool_objects>)
add_library(ebbpool_core STATIC EXCLUDE_FROM_ALL ${common_objects} $<TARGET_OBJECTS:ebbpool_shared_objects>)
set_target_properties(ebbpool_core PROPERTIES LINKER_LANGUAGE C)
if(ebbpool_objects_operations)
    add_library(ebbpool_operations OBJECT EXCLUDE_FROM_ALL ${ebbpool_objects_operations})
    list(APPEND common_objects $<TARGET_OBJECTS:ebbpool_operations>)
    list(APPEND compiled_targets ebbpool_operations)
endif()
add_library(ebbpool SHARED ${on_demand} ${common_objects} $<TARGET_OBJECTS:ebbpool_shared_objects>
    ${ebbpool_shared_objects_operations})
add_library(ebbpool_static STATIC ${on_demand} ${common_objects} ${thread_local_sources})

# The quickest model, where dlopen allows it. src/os/thread_local.h says why it does not elsewhere.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ limits.h EBB_HAS_GLIBC)
if(EBB_HAS_GLIBC)
    foreach(target ebbpool ebbpool_shared_objects)
        target_compile_options(${target} PRIVATE -ftls-model=initial-exec)
        target_compile_definitions(${target} PRIVATE EBB_INITIAL_EXEC)
    endforeach()
endif()

# Text that these files embed for the devices' compilers, and do not include.
file(GLOB embedded src/program/prelude*.h src/loops/arithmetic.h src/loops/helpers_of_steps.h src/backends/*/dialect.h
    include/ebbpool/*.h include/ebbpool/internal/*.h)
file(GLOB embedders src/program/source.c src/loops/generate.c src/expr/device_text.c src/backends/*/dialect.c)
set_source_files_properties(${embedders} PROPERTIES OBJECT_DEPENDS "${embedded}")
# The operations' loops must vectorise in every optimised build. Users may trap floating-point
# exceptions, so the compiler gets no leave to work out what a branch would have skipped.
set(vectorise $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-math-errno -ffp-contract=off)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # These copies of each loop would double the time to build.
    list(APPEND vectorise --param=vect-epilogues-nomask=0 -fno-version-loops-for-strides
        -fno-loop-unroll-and-jam -fno-split-loops -fno-tree-loop-distribute-patterns
        -funroll-loops --param=max-unroll-times=4 -falign-loops=32)
    # A short run passes so many checks that gcc would guess its path to be rare, and optimise it for size.
    file(GLOB entries src/ops/*.c src/expr/short_run.c src/ops/random/random.c src/ops/blas/vector.c
        src/ops/blas/small_product.c src/ops/primitives/scan.c)
    set_property(SOURCE ${entries} APPEND PROPERTY COMPILE_OPTIONS --param=hot-bb-frequency-fraction=100000000)
endif()
file(GLOB_RECURSE operations src/launch/transpose.c src/launch/gather.c src/loops/*.c src/ops/*.c)
set_property(SOURCE ${operations} APPEND PROPERTY COMPILE_OPTIONS ${vectorise})
set_property(SOURCE src/expr/instructions.c APPEND PROPERTY COMPILE_OPTIONS ${vectorise})
# A formula's layout depends on whether its file is optimised (src/loops/levels.h), so all that read one must agree.
file(GLOB expressions src/expr/*.c)
set_property(SOURCE ${expressions} APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
# Only devices run these files' kernels, so their loops for the CPU are not worth optimising.
file(GLOB for_devices src/ops/primitives/*_device.c src/ops/blas/gemm_gpu.c)
set_property(SOURCE ${for_devices} APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
# clang passes wide vectors in registers only if the whole file is for AVX.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT APPLE)
    set_property(SOURCE src/expr/instructions.c APPEND PROPERTY COMPILE_OPTIONS -mavx2)
endif()
# Only these fuse a multiply with an add. Elsewhere a loop, its end and its strided twin would differ.
# With "on", clang fuses within an expression in every loop. With "fast" it would in some.
set_property(SOURCE src/ops/blas/gemm.c src/ops/blas/small_product.c src/ops/sparse/tiles.c APPEND PROPERTY COMPILE_OPTIONS
    -ffp-contract=$<IF:$<C_COMPILER_ID:GNU>,fast,on>)
# Its vectors are written out, and its other loops are too short for any.
set_property(SOURCE src/ops/blas/small_product.c APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
set_property(SOURCE src/ops/random/draws.c APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
# These files spell out their vectors and their unrolling, or have no use for either.
set_property(SOURCE src/ops/sparse/rows.c src/ops/sparse/tiles.c src/ops/sparse/device.c
    src/ops/sparse/assembly.c APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2> -fno-unroll-loops -fno-tree-vectorize)
# Each loop of this file is one call, and gcc vectorises floor only with this.
set_property(SOURCE src/loops/formulas/maths_steps.c APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
# No number that this file makes can raise an exception, whichever branch it takes.
set_property(SOURCE src/ops/random/draws.c APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
if(CMAKE_C_COMPILER_ID MATCHES "Clang") # It would divide a pair of floats as four, two being rubbish.
    set_property(SOURCE src/ops/random/draws.c src/loops/formulas/elementwise.c src/loops/formulas/steps.c APPEND PROPERTY COMPILE_OPTIONS
        -fno-slp-vectorize)
endif()
foreach(target ${compiled_targets})
    target_include_directories(${target} BEFORE PRIVATE include src)
    target_compile_definitions(${target} PRIVATE EBB_INTERNAL_LIBRARY _GNU_SOURCE _DARWIN_C_SOURCE
        EBB_ROOT="${PROJECT_SOURCE_DIR}/")
    target_compile_options(${target} PRIVATE ${ebb_warnings} -Wconversion -Wmissing-prototypes)
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        target_compile_options(${target} PRIVATE -fno-semantic-interposition)
        # gcc would clear a descriptor with `rep stos`, which takes longer to start than a scope to run.
        if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
            target_compile_options(${target} PRIVATE
                -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign)
        endif()
    endif()
endforeach()

set_target_properties(ebbpool PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
set_target_properties(ebbpool_static PROPERTIES OUTPUT_NAME ebbpool EXPORT_NAME static)
add_library(ebbpool::ebbpool ALIAS ebbpool)
add_library(ebbpool::static ALIAS ebbpool_static)
foreach(library ebbpool ebbpool_static ebbpool_core)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PUBLIC m PRIVATE ${system_libraries})
    target_compile_options(${library} INTERFACE $<$<COMPILE_LANGUAGE:C>:${exception_flag}>)
endforeach()
ebb_guard_link(ebbpool)
if(WIN32)
    ebb_adapt_to_windows(${compiled_targets})
elseif(NOT APPLE)
    target_link_options(ebbpool PRIVATE LINKER:-Bsymbolic-functions)
endif()

if(CMAKE_Fortran_COMPILER_LOADED)
    add_subdirectory(bindings/fortran)
endif()

if(top_level OR EBB_INSTALL OR ebb_builds_command)
    add_subdirectory(command)
endif()

set_property(GLOBAL PROPERTY ebbpool_lint_script ${PROJECT_SOURCE_DIR}/scripts/ebbpool-lint)
include(cmake/ebbpool-lint.cmake)
if(EBB_INSTALL)
    include(cmake/install.cmake)
endif()
if(top_level AND EBB_INSTALL)
    include(cmake/package.cmake)
endif()

if(top_level AND BUILD_TESTING)
    enable_testing()
    if(NOT CMAKE_CROSSCOMPILING)
        include(cmake/find_vendors.cmake)
        find_package(MPI QUIET COMPONENTS C)
    endif()
    string(REGEX MATCH "-fsanitize" sanitized "${CMAKE_C_FLAGS}")
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
