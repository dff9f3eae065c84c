/* The rivals of bench/launches.c, in CUDA C++. */
#include "cuda_driver.h"

#include <stdlib.h>

#define THREADS 256

static const char source[] =
    "extern \"C\" __global__ void triad(double *__restrict__ a, const double *__restrict__ b,\n"
    "                                   const double *__restrict__ c, double s, long n) {\n"
    "    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) a[i] = b[i] + s * c[i];\n"
    "}\n"
    "extern \"C\" __global__ void stencil(double *__restrict__ out, const double *__restrict__ u,\n"
    "                                     long n) {\n"
    "    long j = blockIdx.x * blockDim.x + threadIdx.x + 1, at = (blockIdx.y + 1) * n + j;\n"
    "    if (j < n - 1) out[at] = u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at];\n"
    "}\n";

static struct {
    int (*nvrtcCreateProgram)(void **, const char *, const char *, int, void *, void *);
    int (*nvrtcCompileProgram)(void *, int, const char **);
    int (*nvrtcGetCUBINSize)(void *, size_t *);
    int (*nvrtcGetCUBIN)(void *, char *);
    int (*cuDeviceGetAttribute)(int *, int, int);
    int (*cuModuleLoadData)(void **, const void *);
    int (*cuModuleGetFunction)(void **, void *, const char *);
    int (*cuLaunchKernel)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, void *, void **, void **);
} cu;

static void *stream;
static void *triad_kernel;
static void *stencil_kernel;
static void *pointers[3];

static void load_functions(void) {
    const char *nvrtc = toolkit_library("nvrtc");
#define LOAD_NVRTC(function) load_function(&cu.function, nvrtc, #function)
    LOAD_NVRTC(nvrtcCreateProgram);
    LOAD_NVRTC(nvrtcCompileProgram);
    LOAD_NVRTC(nvrtcGetCUBINSize);
    LOAD_NVRTC(nvrtcGetCUBIN);
    LOAD(cuDeviceGetAttribute);
    LOAD(cuModuleLoadData);
    LOAD(cuModuleGetFunction);
    LOAD(cuLaunchKernel);
}

static void compile(void) {
    enum {
        CAPABILITY_MAJOR = 75,
        CAPABILITY_MINOR = 76
    };
    int major, minor;
    char option[48];
    void *program, *module;
    size_t size;
    CALL(cuDeviceGetAttribute, &major, CAPABILITY_MAJOR, 0);
    CALL(cuDeviceGetAttribute, &minor, CAPABILITY_MINOR, 0);
    snprintf(option, sizeof option, "--gpu-architecture=sm_%d%d", major, minor);
    CALL(nvrtcCreateProgram, &program, source, "rivals.cu", 0, NULL, NULL);
    CALL(nvrtcCompileProgram, program, 1, (const char *[]){option});
    CALL(nvrtcGetCUBINSize, program, &size);
    char *image = malloc(size);
    CALL(nvrtcGetCUBIN, program, image);
    CALL(cuModuleLoadData, &module, image);
    CALL(cuModuleGetFunction, &triad_kernel, module, "triad");
    CALL(cuModuleGetFunction, &stencil_kernel, module, "stencil");
    free(image);
}

static void use(ebb_stream *on, ebb_array a, ebb_array b, ebb_array c) {
    stream = ebb_stream_native(on);
    pointers[0] = ebb_device_pointer(a);
    pointers[1] = ebb_device_pointer(b);
    pointers[2] = ebb_device_pointer(c);
}

static void triad(size_t n) {
    void *arguments[] = {&pointers[0], &pointers[1], &pointers[2], &(double){3}, &n};
    CALL(cuLaunchKernel, triad_kernel, (n + THREADS - 1) / THREADS, 1, 1, THREADS, 1, 1, 0, stream,
         arguments, NULL);
}

static void stencil(size_t n) {
    void *arguments[] = {&pointers[0], &pointers[1], &n};
    CALL(cuLaunchKernel, stencil_kernel, (n - 2 + THREADS - 1) / THREADS, n - 2, 1, THREADS, 1, 1,
         0, stream, arguments, NULL);
}

void bench_cuda_kernels(void) {
    if (!has_device("cuda"))
        return;
    enter_cuda();
    load_functions();
    compile();
    bench_launches_on("cuda", &(native_kernels){use, triad, stencil, NULL}, true);
}
