# The CUDA back end on the simulated GPU, and the programs that scripts/gpu-check.sh runs on a card.

add_library(simulated_cuda SHARED support/sim/gpu.c support/sim/groups.c support/sim/cuda.c
    support/sim/cuda_graphs.c support/sim/cuda_kernels.c support/sim/cuda_memory.c)
target_include_directories(simulated_cuda SYSTEM PUBLIC ${EBB_CUDA_INCLUDE_DIR})
target_link_libraries(simulated_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(simulated_cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sim)

# Builds the toolkit's libraries, as one major version, into a folder of the build.
function(add_simulated_toolkit suffix major folder)
    add_library(simulated_nvrtc${suffix} SHARED support/sim/compile.c support/sim/nvrtc.c)
    target_include_directories(simulated_nvrtc${suffix} SYSTEM PRIVATE ${EBB_NVRTC_INCLUDE_DIR})
    target_link_libraries(simulated_nvrtc${suffix} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(simulated_nvrtc${suffix} PRIVATE LINKER:-Bsymbolic-functions)

    add_library(simulated_nvrtc-builtins${suffix} SHARED support/sim/nvrtc_builtins.c)
    add_dependencies(simulated_nvrtc${suffix} simulated_nvrtc-builtins${suffix})

    add_library(simulated_cublas${suffix} SHARED support/sim/cublas.c)
    target_include_directories(simulated_cublas${suffix} SYSTEM PRIVATE ${EBB_CUBLAS_INCLUDE_DIR})
    target_link_libraries(simulated_cublas${suffix} PRIVATE simulated_cuda)

    foreach(name nvrtc nvrtc-builtins cublas)
        set_target_properties(simulated_${name}${suffix} PROPERTIES
            OUTPUT_NAME ${name} SOVERSION ${major} COMPILE_DEFINITIONS SIM_MAJOR=${major}
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    endforeach()
    set_target_properties(simulated_nvrtc-builtins${suffix} PROPERTIES SOVERSION ${major}.99)
endfunction()

add_simulated_toolkit("" 13 sim)
add_simulated_toolkit(_12 12 sim/12)
add_simulated_toolkit(_off_path 99 sim/off-path/lib) # No machine has this version on its path.
set(simulated LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/sim)

# With no run path of its own, test_cuda gets the real driver unless it is pointed at ours.
add_test_program(backends/cuda ebbpool::static simulated_cuda)
set_target_properties(test_cuda PROPERTIES SKIP_BUILD_RPATH ON)
add_test_program(backends/simulated ebbpool::ebbpool simulated_cuda)
foreach(suffix "" _12 _off_path)
    add_dependencies(test_simulated simulated_nvrtc${suffix} simulated_cublas${suffix})
endforeach()
set_source_files_properties(backends/simulated/toolkit.c backends/simulated/disk_cache.c PROPERTIES
    COMPILE_DEFINITIONS SIM_LIBRARIES="${CMAKE_CURRENT_BINARY_DIR}/sim")

# The simulator ends any process that holds more pinned or managed memory than these variables allow.
# They apply to all that gpu-check runs on a card unasked.
set(capped ${simulated} SIM_MOST_MANAGED_MIB=0 SIM_MOST_PINNED_MIB=256)

add_device(simulated-cuda cuda ${capped})
expect_blas(simulated-cuda cuBLAS ${simulated})
foreach(memory pinned managed)
    add_suite(conformance/simulated-cuda/${memory} ENVIRONMENT ${simulated}
        COMMAND test_conformance cuda:1:${memory})
endforeach()
add_suite(native/simulated-cuda ENVIRONMENT ${simulated} COMMAND test_cuda cuda)
add_executable(test_per_thread_default backends/per_thread_default.c)
target_link_libraries(test_per_thread_default PRIVATE harness ebbpool::ebbpool simulated_cuda Threads::Threads)
add_suite(simulated/per-thread-default ENVIRONMENT ${simulated} COMMAND test_per_thread_default cuda)
add_suite(process/simulated-cuda ENVIRONMENT ${simulated} COMMAND test_process cuda)
add_suite(simulated ENVIRONMENT ${simulated} COMMAND test_simulated cuda)

# NVIDIA's compiler leaks, and is slow, under the sanitizers.
if(NOT sanitized)
    set(checked ${simulated} SIM_REAL_NVRTC=${EBB_NVRTC_LIBRARY})
    add_suite(real-nvrtc/conformance ENVIRONMENT ${checked} COMMAND test_conformance cuda kernel)
    add_suite(real-nvrtc/operations ENVIRONMENT EBB_BLAS=builtin ${checked}
        COMMAND test_operations cuda)
    add_suite(real-nvrtc/sparse ENVIRONMENT ALL_TYPES=1 ${checked} COMMAND test_sparse cuda)
    add_suite(real-nvrtc/primitives ENVIRONMENT ALL_TYPES=1 ${checked} COMMAND test_primitives cuda)
    add_suite(real-nvrtc/expressions ENVIRONMENT ${checked} COMMAND test_expressions cuda)
    add_against_numpy(real-nvrtc/long cuda "--cases 30 --packed 5 --arrays 8" ${checked})
    add_suite(real-nvrtc/atomics ENVIRONMENT ${checked}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/backends/ptx_atomics.sh $<TARGET_FILE:test_conformance>)
    add_suite(real-nvrtc/ptx ENVIRONMENT ${checked}
        COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/backends/ptx.py $<TARGET_FILE:test_simulated>)
    # The simulated cuBLAS would take a minute over n = 1000.
    add_suite(demo/simulated-cuda/builtin ENVIRONMENT EBB_BLAS=builtin ${simulated} COMMAND demo)
    add_suite(demo/simulated-cuda/vendor ENVIRONMENT ${simulated} COMMAND demo --quick)
    add_examples(real-nvrtc cuda ${checked})
    add_one_text(real-nvrtc cuda ${checked})

    find_file(EBB_OLDEST_NVRTC_LIBRARY libnvrtc.so.12 NO_DEFAULT_PATH
        PATHS ${PROJECT_SOURCE_DIR}/.deps/nvrtc-12.0/nvidia/cuda_nvrtc/lib)
    if(EBB_OLDEST_NVRTC_LIBRARY)
        set(oldest ${simulated} SIM_REAL_NVRTC=${EBB_OLDEST_NVRTC_LIBRARY})
        add_suite(real-nvrtc/12.0/conformance ENVIRONMENT ${oldest}
            COMMAND test_conformance cuda kernel)
        add_suite(real-nvrtc/12.0/operations ENVIRONMENT EBB_BLAS=builtin ${oldest}
            COMMAND test_operations cuda)
        add_suite(real-nvrtc/12.0/expressions ENVIRONMENT ${oldest} COMMAND test_expressions cuda)
    else()
        skip("kernels through NVRTC 12.0, the oldest that is supported")
    endif()
endif()

if(NOT sanitized)
    add_suite(gpu-check/script COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/backends/gpu_check.sh)
    add_rehearsal(default cuda default ${capped})
    add_rehearsal(managed cuda managed ${simulated} SIM_MOST_MANAGED_MIB=256)
    add_suite(gpu-check/managed-is-noticed ENVIRONMENT ${simulated} SIM_MOST_MANAGED_MIB=0
        COMMAND ${expect} failure "SIM_MOST_MANAGED_MIB is 0" $<TARGET_FILE:test_cache> cuda:managed)
endif()

find_library(EBB_CUBLAS_LIBRARY NAMES cublas libcublas.so.13 HINTS ${EBB_CUBLAS_INCLUDE_DIR}/..
    PATH_SUFFIXES lib lib64)
get_filename_component(cublas_folder ${EBB_CUBLAS_LIBRARY} DIRECTORY)
add_cuda_program(gpu_interop backends/cuda/interop.cu
    -Xlinker ${EBB_CUBLAS_LIBRARY} -Xlinker -rpath=${cublas_folder})
if(NOT EBB_NVCC)
    skip("building the programs in CUDA C++, which needs nvcc")
endif()
