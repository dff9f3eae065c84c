/* The simulated GPU's compiler as libnvrtc.so.SIM_MAJOR, built against NVIDIA's nvrtc.h. Its image
 * is a line of text: the option that named the architecture, and the library that the host
 * compiled.
 *
 * If SIM_REAL_NVRTC names the real library, that must first compile each program for the oldest
 * card that it knows and for sm_90, with the same other options. SIM_PRINT_PTX then
 * prints what it made. */
#include "sim/compile.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): nvrtc.h has its own style. */

#define ARCHITECTURE "--gpu-architecture="

struct _nvrtcProgram { /* NOLINT(bugprone-reserved-identifier) */
    char *source;
    gpu_build build;
    char cubin[1100];
    char ptx[1100];
};

#if SIM_MAJOR < 13
static const int architectures[] = {60, 70, 75, 80, 90};
#else
static const int architectures[] = {75, 80, 90};
#endif

/* No real NVRTC has this minor version, so their builtins are never taken for each other. */
nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = SIM_MAJOR;
    *minor = 99;
    return NVRTC_SUCCESS;
}

/* The folder is the first so many characters of a path, and may be empty. */
static bool open_builtins(__typeof__(nvrtcVersion) *get_version, int length, const char *path) {
    int major;
    int minor;
    char file[1024];
    get_version(&major, &minor);
    snprintf(file, sizeof file, "%.*slibnvrtc-builtins.so.%d.%d", length, path, major, minor);
    return dlopen(file, RTLD_NOW);
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof architectures / sizeof *architectures;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
    memcpy(list, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *names) {
    if (!name || header_count || headers || names)
        return NVRTC_ERROR_INVALID_INPUT;
    *program = calloc(1, sizeof **program);
    if (!*program)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    (*program)->source = strdup(source);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    free((*program)->source);
    free(*program);
    return NVRTC_SUCCESS;
}

#define REAL(function) (__extension__(__typeof__(function) *) dlsym(real, #function))

static void print_ptx(void *real, nvrtcProgram compiled) {
    size_t size = 0;
    REAL(nvrtcGetPTXSize)(compiled, &size);
    char *ptx = calloc(1, size + 1);
    REAL(nvrtcGetPTX)(compiled, ptx);
    puts(ptx);
    free(ptx);
}

static nvrtcResult compile_really(void *real, nvrtcProgram program, int count,
                                  const char *const *options, const char *architecture) {
    const char *changed[16];
    if (count > 16)
        return NVRTC_ERROR_INVALID_OPTION;
    for (int i = 0; i < count; i++)
        changed[i] = strstr(options[i], ARCHITECTURE) ? architecture : options[i];
    nvrtcProgram twin;
    size_t size = 0;
    REAL(nvrtcCreateProgram)(&twin, program->source, "twin.cu", 0, NULL, NULL);
    nvrtcResult result = REAL(nvrtcCompileProgram)(twin, count, changed);
    REAL(nvrtcGetProgramLogSize)(twin, &size);
    char *log = calloc(1, size + 1);
    REAL(nvrtcGetProgramLog)(twin, log);
    snprintf(program->build.log, sizeof program->build.log, "%s", log);
    free(log);
    if (result == NVRTC_SUCCESS && getenv("SIM_PRINT_PTX"))
        print_ptx(real, twin);
    REAL(nvrtcGetCUBINSize)(twin, &size);
    REAL(nvrtcDestroyProgram)(&twin);
    return result == NVRTC_SUCCESS && size == 0 ? NVRTC_ERROR_INTERNAL_ERROR : result;
}

static nvrtcResult ask_the_real_one(nvrtcProgram program, int count, const char *const *options) {
    const char *path = getenv("SIM_REAL_NVRTC");
    if (!path)
        return NVRTC_SUCCESS;
    void *real = dlopen(path, RTLD_NOW);
    const char *slash = strrchr(path, '/');
    if (!real || !open_builtins(REAL(nvrtcVersion), slash ? (int)(slash + 1 - path) : 0, path))
        return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    int ascending[128];
    char oldest[48];
    REAL(nvrtcGetSupportedArchs)(ascending);
    snprintf(oldest, sizeof oldest, ARCHITECTURE "sm_%d", ascending[0]);
    nvrtcResult result = compile_really(real, program, count, options, oldest);
    return result == NVRTC_SUCCESS
               ? compile_really(real, program, count, options, ARCHITECTURE "sm_90")
               : result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    const char *target = "compute_75";
    for (int i = 0; i < count; i++)
        if (strstr(options[i], ARCHITECTURE))
            target = options[i] + strlen(ARCHITECTURE);
    /* Like the real one, it asks the loader for its builtins, and does not look beside itself. */
    if (!open_builtins(nvrtcVersion, 0, ""))
        return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    nvrtcResult result = ask_the_real_one(program, count, options);
    if (result != NVRTC_SUCCESS)
        return result;
    if (!gpu_compile((const char *const[]){"cuda_compile.sh", "cuda_device.hpp", NULL},
                     program->source, &program->build))
        return NVRTC_ERROR_COMPILATION;
    snprintf(strstr(target, "sm_") ? program->cubin : program->ptx, sizeof program->ptx, "%.20s %s",
             target, program->build.library);
    return NVRTC_SUCCESS;
}

#define OUTPUT(name, field)                                                \
    nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t *size) { \
        *size = strlen(program->field) + 1;                                \
        return NVRTC_SUCCESS;                                              \
    }                                                                      \
    nvrtcResult nvrtcGet##name(nvrtcProgram program, char *bytes) {        \
        memcpy(bytes, program->field, strlen(program->field) + 1);         \
        return NVRTC_SUCCESS;                                              \
    }

OUTPUT(ProgramLog, build.log)
OUTPUT(CUBIN, cubin)
OUTPUT(PTX, ptx)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
