# A project of its own, so that it finds ebbpool where it was installed.
cmake_minimum_required(VERSION 3.18)
project(ebbpool_bench C CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(ebbpool REQUIRED)
find_package(Threads REQUIRED)
find_program(EBBPOOL_COMMAND ebbpool REQUIRED)
include(../cmake/warnings.cmake)
include(../cmake/find_vendors.cmake)

add_executable(bench
    main.c common.c race.c scope.c scaling.c loops.c footprint.c holding.c idle.c kernels.c fusion.c groups.c launches.c
    operations.c expressions.c expression_loops.c small_programs.c views.c native.c solver.c wrapping.c programs.c
    cuda.c cuda_driver.c cuda_kernels.c cuda_fusion.c cuda_operations.c
    checking.c cache.c neighbour.c numpy.c python.c languages.c containers.cpp
    ../examples/heat.c ../tests/support/footprint.c ../tests/support/programs.c ../tests/support/sequences.c)
set_source_files_properties(native.c PROPERTIES COMPILE_OPTIONS "-march=native;-ffast-math;-funroll-loops")
set_source_files_properties(expressions.c PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(expression_loops.c PROPERTIES COMPILE_OPTIONS
    "-march=native;-fno-math-errno;-fno-trapping-math")
set_source_files_properties(fusion.c groups.c small_programs.c PROPERTIES COMPILE_OPTIONS -march=native)
target_include_directories(bench PRIVATE . ../examples ../tests)
target_compile_definitions(bench PRIVATE _GNU_SOURCE BENCH_FOLDER="${PROJECT_SOURCE_DIR}"
    BUILD_FOLDER="${PROJECT_BINARY_DIR}" EBBPOOL_COMMAND="${EBBPOOL_COMMAND}")
# At a few nanoseconds a call, where a function happens to start would decide the race.
target_compile_options(bench PRIVATE ${ebb_warnings} -falign-functions=64)
target_link_libraries(bench PRIVATE ebbpool::ebbpool Threads::Threads m ${CMAKE_DL_LIBS})

foreach(step plain scopes fused device)
    add_executable(porting_${step} ../examples/porting/${step}.c)
    target_include_directories(porting_${step} PRIVATE ../examples)
    target_compile_options(porting_${step} PRIVATE -fopenmp-simd -march=native)
    target_link_libraries(porting_${step} PRIVATE ebbpool::ebbpool m)
endforeach()

add_executable(lattice programs/lattice.c)
target_compile_options(lattice PRIVATE -march=native)
add_executable(streams programs/streams.c)
add_executable(awkward programs/awkward.c)
add_executable(words programs/words.cpp)

find_package(OpenMP REQUIRED COMPONENTS C)
target_link_libraries(bench PRIVATE OpenMP::OpenMP_C)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(EBB_EIGEN_INCLUDE_DIR Eigen/SparseCore PATH_SUFFIXES eigen3)
target_sources(bench PRIVATE sparse.c sparse_matrices.c sparse_rivals.cpp cuda_sparse.c)
target_link_libraries(bench PRIVATE OpenMP::OpenMP_CXX)
set_source_files_properties(sparse.c PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(sparse_rivals.cpp PROPERTIES COMPILE_OPTIONS -march=native)
if(EBB_EIGEN_INCLUDE_DIR)
    target_include_directories(bench SYSTEM PRIVATE ${EBB_EIGEN_INCLUDE_DIR})
    set_source_files_properties(sparse_rivals.cpp PROPERTIES COMPILE_DEFINITIONS HAVE_EIGEN)
endif()
find_path(EBB_CUSPARSE_INCLUDE_DIR cusparse.h HINTS ${EBB_CUDA_INCLUDE_DIR})
find_library(EBB_CUSPARSE_LIBRARY NAMES cusparse libcusparse.so.12 HINTS ${EBB_CUSPARSE_INCLUDE_DIR}/..
    PATH_SUFFIXES lib lib64)
if(EBB_CUSPARSE_INCLUDE_DIR AND EBB_CUSPARSE_LIBRARY)
    # An older cuSPARSE lacks this.
    file(STRINGS ${EBB_CUSPARSE_INCLUDE_DIR}/cusparse.h has_analysis REGEX cusparseSpMV_preprocess)
endif()
if(has_analysis)
    target_include_directories(bench SYSTEM PRIVATE ${EBB_CUSPARSE_INCLUDE_DIR})
    set_source_files_properties(cuda_sparse.c PROPERTIES
        COMPILE_DEFINITIONS CUSPARSE_LIBRARY="${EBB_CUSPARSE_LIBRARY}")
endif()

# cliffs/Makefile builds these. They are listed here for clang-tidy.
file(GLOB cliffs CONFIGURE_DEPENDS cliffs/*.c)
add_library(cliffs OBJECT EXCLUDE_FROM_ALL ${cliffs})
target_include_directories(cliffs PRIVATE cliffs)
target_compile_definitions(cliffs PRIVATE _GNU_SOURCE SWEEP_BUILD="")
target_link_libraries(cliffs PRIVATE ebbpool::ebbpool OpenMP::OpenMP_C)

# CUB is tuned for each generation of card, so it is built for this machine's, if there is one.
if(EBB_NVCC)
    set(cub_library ${CMAKE_CURRENT_BINARY_DIR}/libcub_sum.so)
    set(nvcc_library ${EBB_NVCC} -O3 -arch=native -shared -Xcompiler -fPIC -L${EBB_CUDA_INCLUDE_DIR}/../lib)
    add_custom_command(OUTPUT ${cub_library} DEPENDS cub.cu
        COMMAND ${nvcc_library} ${CMAKE_CURRENT_SOURCE_DIR}/cub.cu -o ${cub_library})
    target_sources(bench PRIVATE ${cub_library})
endif()
set_source_files_properties(cuda_fusion.c PROPERTIES COMPILE_DEFINITIONS CUB_LIBRARY="${cub_library}")

target_sources(bench PRIVATE primitives.c primitive_rivals.cpp batches.c cuda_primitives.c)
set_source_files_properties(primitives.c batches.c PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(primitive_rivals.cpp PROPERTIES COMPILE_OPTIONS -march=native)

# CUB's sort takes long to compile, so only the GPU check asks for this target.
set(cub_primitives ${CMAKE_CURRENT_BINARY_DIR}/libcub_primitives.so)
set_source_files_properties(cuda_primitives.c PROPERTIES COMPILE_DEFINITIONS CUB_PRIMITIVES="${cub_primitives}")
if(EBB_NVCC)
    add_custom_command(OUTPUT ${cub_primitives} DEPENDS cub_primitives.cu cub_primitives.h
        COMMAND ${nvcc_library} ${CMAKE_CURRENT_SOURCE_DIR}/cub_primitives.cu -o ${cub_primitives})
    add_custom_target(cub_primitives DEPENDS ${cub_primitives})
else()
    add_custom_target(cub_primitives)
endif()

if(EBB_OPENCL_INCLUDE_DIR AND EBB_OPENCL_LIBRARY)
    target_sources(bench PRIVATE opencl.c opencl_kernels.c opencl_groups.c)
    target_compile_definitions(bench PRIVATE HAVE_OPENCL)
    target_include_directories(bench SYSTEM PRIVATE ${EBB_OPENCL_INCLUDE_DIR})
    target_link_libraries(bench PRIVATE ${EBB_OPENCL_LIBRARY})
endif()

if(TARGET ebbpool::fortran)
    enable_language(Fortran)
    add_executable(shallow_water programs/shallow_water.f90)
    target_sources(bench PRIVATE temporaries.f90)
    target_compile_definitions(bench PRIVATE HAVE_FORTRAN)
    target_link_libraries(bench PRIVATE ebbpool::fortran)
endif()
