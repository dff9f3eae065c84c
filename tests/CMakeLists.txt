set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()

find_package(OpenMP COMPONENTS C)

include_directories(. support ../examples)
add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE)
add_compile_options(${ebb_warnings})

set(harness_core support/test.c support/helpers.c support/$<IF:$<BOOL:${WIN32}>,windows,posix>.c)
add_library(harness OBJECT ${harness_core} support/programs.c support/sequences.c)
target_include_directories(harness PRIVATE ${PROJECT_SOURCE_DIR}/include)

# Builds the sources in a folder into one test program: suites/host gives test_host.
function(add_test_program folder library)
    get_filename_component(name ${folder} NAME)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE harness ${library} Threads::Threads m ${ARGN})
endfunction()

# Under ASan, pools would hand out malloc's memory, and their own would go untested.
# add_suite(name ENVIRONMENT variables... COMMAND words...)
function(add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "ENVIRONMENT;COMMAND")
    add_test(NAME ${name} COMMAND ${suite_COMMAND})
    set(leaks LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "EBB_SANITIZE=off;EBB_MODE=;EBB_BLAS=;EBB_REPORT=;EBB_HUGE_PAGES=;EBB_IDLE_BYTES=;EBB_IDLE_SECONDS=never;EBB_KERNEL_CACHE=off;${leaks};${suite_ENVIRONMENT}")
endfunction()

# For a COMMAND: ${expect} success|failure PATTERN words...
set(expect ${CMAKE_CURRENT_SOURCE_DIR}/support/expect.sh)
if(CMAKE_HOST_WIN32)
    list(PREPEND expect sh)
endif()

# Rehearses the check of a real GPU. Other suites run what --brief leaves out.
# add_rehearsal(name backend parts variables...)
function(add_rehearsal name backend parts)
    add_suite(gpu-check/${name} ENVIRONMENT ${ARGN}
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/gpu-check.sh --brief --patience 20 --processes 1
            --logs gpu-check-logs --only ${parts} ${PROJECT_BINARY_DIR} ${backend})
    set_tests_properties(gpu-check/${name} PROPERTIES FAIL_REGULAR_EXPRESSION "was not built")
endfunction()

# scripts/test.sh prints this file. It forbids the lines that start with "skipped" on request.
set(skips ${PROJECT_BINARY_DIR}/skipped.txt)
file(WRITE ${skips} "not run: the suites on a real GPU. On a machine with one: make gpu-check\n")
function(skip suites)
    file(APPEND ${skips} "skipped: ${suites}. To enable: scripts/install-deps.sh test\n")
endfunction()

add_test_program(suites/conformance ebbpool::ebbpool)
add_test_program(suites/operations ebbpool::ebbpool)
add_test_program(suites/primitives ebbpool::ebbpool)
target_sources(test_primitives PRIVATE suites/operations/samples.c)
add_test_program(suites/expressions ebbpool::ebbpool)
add_test_program(suites/sparse ebbpool::ebbpool)
target_sources(test_sparse PRIVATE suites/operations/samples.c suites/primitives/common.c)
add_test_program(suites/cache ebbpool::ebbpool)
add_test_program(suites/idle ebbpool::ebbpool)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test_program(suites/spied ebbpool::static)
    target_sources(test_spied PRIVATE support/spy.c support/chain_invariants.c support/heap_invariants.c)
    target_include_directories(test_spied PRIVATE ${PROJECT_SOURCE_DIR}/src)
    foreach(function malloc calloc realloc posix_memalign free mmap munmap mremap madvise dlsym clock_gettime)
        target_link_options(test_spied PRIVATE LINKER:--wrap=${function})
    endforeach()
    add_test_program(suites/disk_cache ebbpool::static)
    target_include_directories(test_disk_cache PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_options(test_disk_cache PRIVATE LINKER:--wrap=write)
    add_suite(disk-cache COMMAND test_disk_cache)
else()
    file(APPEND ${skips} "not run: the suites that count and fail calls. They need Linux's ld.\n")
endif()

function(add_examples label device)
    foreach(example adapt stencil cg gmres ${ebb_gallery})
        add_suite(example/${example}/${label} ENVIRONMENT ${ARGN} COMMAND ${example} ${device})
    endforeach()
    add_suite(example/porting/${label} ENVIRONMENT ${ARGN} COMMAND porting_device ${device} 50 20)
endfunction()

# Holds a device's reading of C to the host's.
function(add_one_text label device)
    foreach(topic differential includes meaning names phases settings spellings)
        add_suite(one-text/${topic}/${label} ENVIRONMENT DEVICE=${device} CC=${CMAKE_C_COMPILER}
            CXX=${CMAKE_CXX_COMPILER} LIBRARY_FOLDER=$<TARGET_FILE_DIR:ebbpool> ${ARGN}
            COMMAND python3 -B -m unittest discover -s ${PROJECT_SOURCE_DIR}/tests/suites/one_text
            -p test_${topic}.py)
    endforeach()
endfunction()

# Python loads the library, which a sanitizer's build does not allow.
find_path(EBB_NUMPY_FOLDER numpy/version.py PATHS ${PROJECT_SOURCE_DIR}/.deps/numpy NO_DEFAULT_PATH)
if(sanitized OR CMAKE_CROSSCOMPILING)
    set(EBB_NUMPY_FOLDER "")
elseif(NOT EBB_NUMPY_FOLDER)
    skip("expressions against NumPy 2")
endif()

# add_against_numpy(name device "options of run.py" variables...)
function(add_against_numpy name device options)
    separate_arguments(options)
    if(EBB_NUMPY_FOLDER)
        add_suite(against-numpy/${name} ENVIRONMENT PYTHONPATH=${EBB_NUMPY_FOLDER} ${for_python} ${ARGN}
            COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/suites/against_numpy/run.py
            $<TARGET_FILE:ebbpool> ${device} ${options})
    endif()
endfunction()

# Runs the suites that every device must pass. The arguments are environment variables.
function(add_device label device)
    string(REPLACE cuda cuda:managed reachable ${device})
    set(without_caps ${ARGN})
    list(FILTER without_caps EXCLUDE REGEX "^SIM_MOST_")
    foreach(mode fast track check off)
        add_suite(conformance/${label}/${mode} ENVIRONMENT EBB_MODE=${mode} ${ARGN}
            COMMAND test_conformance ${device})
        add_suite(cache/${label}/${mode} ENVIRONMENT EBB_MODE=${mode} ${without_caps}
            COMMAND test_cache ${reachable})
    endforeach()
    add_suite(idle/${label} ENVIRONMENT EBB_IDLE_SECONDS=1000 ${without_caps} COMMAND test_idle ${device})
    if(NOT sanitized) # Arrays this small share one block.
        add_suite(example/training_loop/${label} ENVIRONMENT ${ARGN}
            COMMAND ${expect} success " 2000 allocations, or 1 cached"
                ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:training_loop> ${device} 1000)
    endif()
    add_suite(operations/${label}/vendor ENVIRONMENT EBB_BLAS=vendor ${ARGN}
        COMMAND test_operations ${device})
    add_suite(operations/${label}/builtin ENVIRONMENT EBB_BLAS=builtin EBB_MODE=check ${ARGN}
        COMMAND test_operations ${device})
    add_suite(primitives/${label} ENVIRONMENT ${ARGN} COMMAND test_primitives ${device})
    add_suite(primitives/${label}/all-types ENVIRONMENT ALL_TYPES=1 EBB_MODE=check ${ARGN}
        COMMAND test_primitives ${device})
    add_suite(expressions/${label} ENVIRONMENT ${ARGN} COMMAND test_expressions ${device})
    if(NOT device STREQUAL cpu) # It compiles each text, and limits a kernel's arguments.
        add_suite(expressions/${label}/refusals ENVIRONMENT ${ARGN}
            COMMAND test_expressions ${device} arrays_on_two_devices device_without_f64)
        add_against_numpy(${label} ${device} "--first 6 --cases 1 --packed 1 --arrays 8" ${ARGN})
        add_against_numpy(${label}/long ${device}
            "--first 100 --cases 80 --packed 20 --arrays 8 --table single_types" ${ARGN})
    endif()
    add_suite(sparse/${label} ENVIRONMENT ${ARGN} COMMAND test_sparse ${device})
    add_suite(sparse/${label}/all-types ENVIRONMENT ALL_TYPES=1 EBB_MODE=check ${ARGN}
        COMMAND test_sparse ${device})
    add_examples(${label} ${device} ${ARGN})
    if(NOT device STREQUAL cpu AND NOT sanitized)
        add_suite(all-conversions/${label} ENVIRONMENT ALL_PAIRS=1 ${ARGN}
            COMMAND test_operations ${device} every_pair_of_types)
        add_one_text(${label} ${device} ${ARGN})
    endif()
    if(TARGET test_spied AND label STREQUAL simulated-cuda)
        add_suite(spied/${label} ENVIRONMENT ONLY_MODE_FAST=1 ${ARGN} COMMAND test_spied ${device})
        add_suite(spied/${label}/all-modes ENVIRONMENT ${ARGN} COMMAND test_spied ${device} any_one_failure)
    elseif(TARGET test_spied AND NOT device STREQUAL metal)
        add_suite(spied/${label} ENVIRONMENT ${ARGN} COMMAND test_spied ${device})
    endif()
    if(TARGET test_spied AND label STREQUAL opencl) # The tests that no other device can run.
        add_suite(spied/opencl/limits ENVIRONMENT ${ARGN} COMMAND test_spied ${device}
            device_without_f64_refuses pool_never_holds_more programs_with_very_large_blocks)
    endif()
endfunction()

add_test_program(suites/host ebbpool::ebbpool)
target_sources(test_host PRIVATE support/heap_invariants.c)
if(WIN32) # The invariants take a cache's lock.
    target_sources(test_host PRIVATE ../src/os/windows/mutex.c)
else()
    target_sources(test_host PRIVATE support/footprint.c)
endif()
target_include_directories(test_host PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test_program(suites/process ebbpool::ebbpool)
add_device(cpu cpu)
add_suite(host COMMAND test_host)
add_suite(expressions/fuzz/long ENVIRONMENT FUZZ_TEXTS=100000 COMMAND test_expressions cpu with_a_caret)
if(OpenMP_C_LIBRARIES)
    list(GET OpenMP_C_LIBRARIES 0 openmp_library)
    set(with_threads --openmp=${openmp_library})
endif()
set(threads OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
add_against_numpy(cpu cpu "--cases 400 --packed 20 --table single_types ${with_threads}" ${threads})
add_against_numpy(cpu/long cpu
    "--first 400 --cases 10000 --packed 1000 --table mixed_types ${with_threads}" ${threads})
include(suites/loops/loops.cmake)
foreach(step plain scopes fused)
    add_suite(example/porting/${step} COMMAND porting_${step} cpu 50 20)
endforeach()
# An emulator's or a sanitizer's own memory would be in the figures.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING_EMULATOR AND NOT sanitized)
    add_test_program(suites/footprint ebbpool::ebbpool)
    target_sources(test_footprint PRIVATE support/footprint.c support/heap_invariants.c)
    target_include_directories(test_footprint PRIVATE ${PROJECT_SOURCE_DIR}/src)
    add_suite(footprint COMMAND test_footprint)
    add_suite(footprint/many-phases ENVIRONMENT PHASE_SEEDS=40 COMMAND test_footprint cpu random_phases)
endif()
if(APPLE) # Apple's OpenCL is deprecated, and its GPU is for gpu-check.
    add_suite(demo COMMAND demo --quick cpu)
else()
    add_suite(demo COMMAND demo --quick)
endif()
if(WIN32)
    include(windows/windows.cmake)
    return()
endif()
add_test_program(backends/metal ebbpool::ebbpool ${CMAKE_DL_LIBS})
include(packaging/loading.cmake)
include(command/command.cmake)
if(CMAKE_CROSSCOMPILING) # The rest needs this machine's drivers and tools.
    return()
endif()

if(NOT sanitized)
    add_suite(example/training_loop/full-size
        COMMAND ${expect} success " 2000 allocations, or 2 cached" $<TARGET_FILE:training_loop>)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT APPLE AND NOT sanitized)
    get_target_property(sources test_operations SOURCES)
    add_executable(test_operations_as_on_a_mac ${sources} ${harness_core})
    target_compile_options(test_operations_as_on_a_mac PRIVATE -mlong-double-64
        -include ${CMAKE_CURRENT_SOURCE_DIR}/suites/operations/short_long_double.h)
    target_link_libraries(test_operations_as_on_a_mac PRIVATE ebbpool::ebbpool Threads::Threads)
    add_suite(operations/short-long-double COMMAND test_operations_as_on_a_mac cpu)
endif()

find_path(EBB_DLPACK_INCLUDE_DIR dlpack/dlpack.h PATHS ${PROJECT_SOURCE_DIR}/.deps/dlpack/include
    NO_DEFAULT_PATH)
if(EBB_DLPACK_INCLUDE_DIR)
    add_test_program(suites/dlpack ebbpool::ebbpool)
    target_include_directories(test_dlpack PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(test_dlpack SYSTEM PRIVATE ${EBB_DLPACK_INCLUDE_DIR})
    add_suite(dlpack COMMAND test_dlpack)
else()
    skip("DLPack against its own header")
endif()

find_file(EBB_GERMAN_LOCALE de_DE PATHS /usr/share/i18n/locales NO_DEFAULT_PATH)
if(EBB_GERMAN_LOCALE)
    add_suite(decimal-comma ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR} COMMAND sh -c
        "localedef -i de_DE -f ISO-8859-1 ./de_DE && $<TARGET_FILE:test_operations> cpu locale")
elseif(NOT APPLE)
    skip("printing under a decimal comma, which needs the sources of locales")
endif()

if(CMAKE_C_FLAGS MATCHES "sanitize=address")
    add_suite(sanitized/operations ENVIRONMENT EBB_SANITIZE=auto COMMAND test_operations cpu)
    add_suite(sanitized/kernels ENVIRONMENT EBB_SANITIZE=auto COMMAND test_conformance cpu kernel)
    add_suite(sanitized/cache ENVIRONMENT EBB_SANITIZE=auto COMMAND test_cache cpu)
    add_suite(sanitized/demo ENVIRONMENT EBB_SANITIZE=auto COMMAND demo --quick)
endif()

find_program(EBB_VALGRIND valgrind)
find_program(EBB_CLANG clang)
if(NOT EBB_VALGRIND OR NOT EBB_CLANG OR NOT OpenMP_C_FOUND)
    skip("the wrong programs, which need gcc 12, clang and Valgrind")
elseif(NOT sanitized AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    foreach(net gcc clang always check asan valgrind)
        add_suite(misuse/${net} ENVIRONMENT CC=${CMAKE_C_COMPILER} EBB_SANITIZE=
            COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/suites/misuse/run.sh ${net} $<TARGET_FILE_DIR:ebbpool>)
    endforeach()
endif()

if(NOT EBB_CLANG OR NOT CMAKE_CXX_COMPILER)
    skip("the compilers' errors for kernels, which need gcc 12, g++ and clang")
elseif(NOT sanitized AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    foreach(mode quick all)
        add_suite(mistakes/${mode} ENVIRONMENT CC=${CMAKE_C_COMPILER}
            COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/suites/mistakes/run.py ${mode})
    endforeach()
endif()

# The listing shows that the suites called "vendor" really use one.
function(expect_blas label library)
    add_suite(blas-in-use/${label} ENVIRONMENT ${ARGN}
        COMMAND ${expect} success "BLAS: ${library}" $<TARGET_FILE:devices>)
endfunction()

expect_blas(builtin "built in \\(EBB_BLAS\\)" "EBB_BLAS= Builtin")
expect_blas(unknown ".*vendor or builtin" EBB_BLAS=mkl)
if(EBB_OPENBLAS_LIBRARY)
    expect_blas(cpu "(Open|Flexi)BLAS")
elseif(NOT APPLE)
    skip("operations with OpenBLAS")
endif()

include(backends/opencl.cmake)

find_file(EBB_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind /usr/local/lib)
if(NOT EBB_OCLGRIND OR NOT EBB_OPENCL_LIBRARY)
    skip("kernels under Oclgrind")
elseif(NOT sanitized)
    add_executable(overrun suites/oclgrind/overrun.c)
    target_link_libraries(overrun PRIVATE ebbpool::ebbpool)
    foreach(subject kernels operations)
        add_suite(oclgrind/${subject} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/suites/oclgrind/run.sh
            ${subject} ${EBB_OCLGRIND} ${PROJECT_BINARY_DIR} ${ebb_gallery})
    endforeach()
endif()

include(suites/openmp/openmp.cmake)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sim)
set_source_files_properties(support/sim/compile.c PROPERTIES COMPILE_DEFINITIONS
    "SIM_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/support/sim\";SIM_CACHE=\"${CMAKE_CURRENT_BINARY_DIR}/sim/cache\"")
set_source_files_properties(support/sim/groups.c PROPERTIES COMPILE_OPTIONS
    "-fno-sanitize=all;-U_FORTIFY_SOURCE")
include(backends/metal.cmake)

if(EBB_CUDA_INCLUDE_DIR AND EBB_NVRTC_LIBRARY AND EBB_CUBLAS_INCLUDE_DIR AND CMAKE_CXX_COMPILER
        AND NOT APPLE)
    include(backends/cuda.cmake)
else()
    skip("the CUDA back end on the simulated GPU, which needs cuda.h, cublas_v2.h, NVRTC and a C++ compiler")
endif()

include(bindings/cpp.cmake)
include(bindings/fortran.cmake)
include(packaging/mpi.cmake)
include(packaging/packaging.cmake)
include(schedule.cmake)

add_executable(is_gpu backends/is_gpu.c)
target_include_directories(is_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(is_gpu PRIVATE ebbpool_core)

# What one part of scripts/gpu-check.sh asks for, as far as this machine can build it.
add_custom_target(gpu_check_programs)
separate_arguments(programs UNIX_COMMAND "${EBB_GPU_CHECK_PROGRAMS}")
foreach(program IN LISTS programs)
    foreach(target ${program} build_${program})
        if(TARGET ${target})
            add_dependencies(gpu_check_programs ${target})
        endif()
    endforeach()
endforeach()
