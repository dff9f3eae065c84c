# What the tests and the benchmarks use of the vendors' files. The library itself needs none.

file(GLOB fetched_cuda ${CMAKE_CURRENT_LIST_DIR}/../.deps/nvidia/*/include)
find_path(EBB_CUDA_INCLUDE_DIR cuda.h
    HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda ${fetched_cuda} PATH_SUFFIXES include)
find_path(EBB_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${EBB_CUDA_INCLUDE_DIR} ${fetched_cuda})
find_library(EBB_NVRTC_LIBRARY NAMES libnvrtc.so.13 nvrtc HINTS ${EBB_NVRTC_INCLUDE_DIR}/..
    PATH_SUFFIXES lib lib64)
find_path(EBB_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${EBB_CUDA_INCLUDE_DIR} ${fetched_cuda})
find_path(EBB_CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${EBB_CUDA_INCLUDE_DIR} ${fetched_cuda})
find_program(EBB_NVCC nvcc HINTS ${EBB_CUDA_INCLUDE_DIR}/../bin)
find_library(EBB_OPENBLAS_LIBRARY openblas)
find_path(EBB_CLBLAST_INCLUDE_DIR clblast_c.h)
find_path(EBB_OPENCL_INCLUDE_DIR CL/cl.h)
find_library(EBB_OPENCL_LIBRARY OpenCL)

file(GLOB opencl_drivers /etc/OpenCL/vendors/*.icd)
if(opencl_drivers)
    set(ebb_has_opencl_device ON)
endif()

# add_cuda_program(name source flags...), without making CUDA a language of the project.
# NVIDIA's wheels keep their libraries where nvcc does not look, and only under their full names.
function(add_cuda_program name source)
    if(NOT EBB_NVCC OR sanitized)
        return()
    endif()
    set(includes $<TARGET_PROPERTY:ebbpool_static,INTERFACE_INCLUDE_DIRECTORIES>)
    add_custom_command(OUTPUT ${name}
        COMMAND ${EBB_NVCC} -std=c++17 -Werror all-warnings "-I$<JOIN:${includes},;-I>"
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} $<TARGET_FILE:ebbpool_static> -L${EBB_CUDA_INCLUDE_DIR}/../lib
            ${ARGN} -ldl -o ${name}
        DEPENDS ${source} ebbpool_static COMMAND_EXPAND_LISTS)
    add_custom_target(build_${name} ALL DEPENDS ${name})
endfunction()
