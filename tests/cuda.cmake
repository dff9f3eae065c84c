# The CUDA back end on the simulated GPU, and the programs that scripts/gpu-check.sh runs on a card.

add_library(simulated_cuda SHARED sim/gpu.c sim/cuda.c sim/cuda_kernels.c)
target_include_directories(simulated_cuda SYSTEM PUBLIC ${EBB_CUDA_INCLUDE_DIR})
target_link_libraries(simulated_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(simulated_cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sim)

add_library(simulated_nvrtc SHARED sim/compile.c sim/nvrtc.c)
target_include_directories(simulated_nvrtc SYSTEM PRIVATE ${EBB_NVRTC_INCLUDE_DIR})
target_link_libraries(simulated_nvrtc PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(simulated_nvrtc PROPERTIES
    OUTPUT_NAME nvrtc SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sim)

add_library(simulated_cublas SHARED sim/cublas.c)
target_include_directories(simulated_cublas SYSTEM PRIVATE ${EBB_CUBLAS_INCLUDE_DIR})
target_link_libraries(simulated_cublas PRIVATE simulated_cuda)
set_target_properties(simulated_cublas PROPERTIES
    OUTPUT_NAME cublas SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sim)
set(simulated LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/sim)

# With no run path of its own, test_cuda gets the real driver unless it is pointed at ours.
add_test_program(cuda ebbpool::static simulated_cuda)
set_target_properties(test_cuda PROPERTIES SKIP_BUILD_RPATH ON)
add_test_program(simulated ebbpool::ebbpool simulated_cuda)

add_device(simulated-cuda cuda ${simulated})
expect_blas(simulated-cuda cuBLAS ${simulated})
foreach(memory pinned managed)
    add_suite(conformance/simulated-cuda/${memory} ENVIRONMENT ${simulated}
        COMMAND test_conformance cuda:1:${memory})
endforeach()
add_suite(native/simulated-cuda ENVIRONMENT ${simulated} COMMAND test_cuda cuda)
add_suite(process/simulated-cuda ENVIRONMENT ${simulated} COMMAND test_process cuda)
add_suite(simulated ENVIRONMENT ${simulated} COMMAND test_simulated cuda)

# NVIDIA's compiler leaks, and is slow, under the sanitizers.
if(NOT sanitized)
    set(checked ${simulated} SIM_REAL_NVRTC=${EBB_NVRTC_LIBRARY})
    add_suite(real-nvrtc/conformance ENVIRONMENT ${checked} COMMAND test_conformance cuda kernel)
    add_suite(real-nvrtc/operations ENVIRONMENT EBB_BLAS=builtin ${checked}
        COMMAND test_operations cuda)
    # The simulated cuBLAS would take a minute over n = 1000.
    add_suite(demo/simulated-cuda/builtin ENVIRONMENT EBB_BLAS=builtin ${simulated} COMMAND demo)
    add_suite(demo/simulated-cuda/vendor ENVIRONMENT ${simulated} COMMAND demo --quick)
    add_examples(real-nvrtc cuda ${checked})
endif()

find_library(EBB_CUBLAS_LIBRARY NAMES cublas libcublas.so.13 HINTS ${EBB_CUBLAS_INCLUDE_DIR}/..
    PATH_SUFFIXES lib lib64)
add_cuda_program(gpu_interop gpu/interop.cu -Xlinker ${EBB_CUBLAS_LIBRARY})
if(NOT EBB_NVCC)
    skip("building the programs in CUDA C++, which needs nvcc")
endif()
