/* What each system calls the vendors' libraries, and where it has them. Lists are in the order in
 * which they are tried. */
#ifndef EBB_OS_LIBRARY_NAMES_H
#define EBB_OS_LIBRARY_NAMES_H

/* The names of CUDA's toolkit are formats, for a major version, and for the builtins also a minor.
 * A toolkit's root is named by an environment variable, or is EBB_USUAL_CUDA_ROOT. */
/* clang-format off */
#ifdef _WIN32

#define EBB_CUDA_DRIVER_FILES "nvcuda.dll"
#define EBB_NVRTC_FILE "nvrtc64_%d0_0.dll"
#define EBB_NVRTC_BUILTINS_FILE "nvrtc-builtins64_%d%d.dll"
#define EBB_CUBLAS_FILE "cublas64_%d.dll"
#define EBB_UNVERSIONED_FILE(name) NULL
#define EBB_USUAL_CUDA_ROOT NULL
#define EBB_CUDA_FOLDERS "bin/x64", "bin", "Library/bin/x64", "Library/bin"
#define EBB_CUDA_PLACE_ADVICE "on PATH, or set CUDA_PATH"

#define EBB_OPENCL_FILES "OpenCL.dll"
#define EBB_OPENCL_ADVICE "Install your GPU's driver, which brings OpenCL"
#define EBB_CLBLAST_FILES "clblast.dll", "libclblast.dll"
#define EBB_CLBLAST_ADVICE "Put CLBlast's folder on PATH"
#define EBB_CBLAS_LIBRARIES {"OpenBLAS", "libopenblas.dll"}, {"OpenBLAS", "openblas.dll"}
#define EBB_CBLAS_ADVICE "Put OpenBLAS's folder on PATH"

#else

#define EBB_CUDA_DRIVER_FILES "libcuda.so.1", "libcuda.so"
#define EBB_NVRTC_FILE "libnvrtc.so.%d"
#define EBB_NVRTC_BUILTINS_FILE "libnvrtc-builtins.so.%d.%d"
#define EBB_CUBLAS_FILE "libcublas.so.%d"
#define EBB_UNVERSIONED_FILE(name) "lib" name ".so"
#define EBB_USUAL_CUDA_ROOT "/usr/local/cuda"
#define EBB_CUDA_FOLDERS "lib64", "lib"
#define EBB_CUDA_PLACE_ADVICE "on the library path, or set CUDA_HOME"

#define EBB_OPENCL_FILES \
    "libOpenCL.so.1", "libOpenCL.so", "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#define EBB_OPENCL_ADVICE "Install an OpenCL driver (Debian: pocl-opencl-icd)"
#define EBB_CLBLAST_FILES "libclblast.so.1", "libclblast.so", "libclblast.dylib"
#define EBB_CLBLAST_ADVICE "Debian: libclblast1"
#define EBB_CBLAS_LIBRARIES                                                       \
    {"Accelerate", "/System/Library/Frameworks/Accelerate.framework/Accelerate"}, \
    {"FlexiBLAS", "libflexiblas.so.3"}, {"OpenBLAS", "libopenblas.so.0"}
#define EBB_CBLAS_ADVICE "Debian: libopenblas0"

#endif
/* clang-format on */

#endif
