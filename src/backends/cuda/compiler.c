#include "backends/cuda/compiler.h"

#include "backends/cuda/toolkit.h"
#include "base/error.h"
#include "os/sizes.h"
#include "os/thread.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARCHITECTURES 128

static ebb_nvrtc_api nvrtc;

static ebb_status check(unsigned result, const char *call) {
    if (result == EBB_NVRTC_SUCCESS)
        return EBB_OK;
    return ebb_fail(result == EBB_NVRTC_ERROR_OUT_OF_MEMORY ? EBB_ERROR_MEMORY : EBB_ERROR_DEVICE,
                    "%s failed with NVRTC error %u", call, result);
}

#define CALL(function, ...) check(nvrtc.function(__VA_ARGS__), #function)

/* NVRTC asks the loader for its builtins by name, which fails if their folder is not on the path,
 * unless they are open already. If they are not beside it, the loader may still find them. */
static void open_builtins_beside_nvrtc(void) {
    int major;
    int minor;
    const char *file = ebb_loader_file_of(__extension__(void *) nvrtc.nvrtcVersion);
    if (nvrtc.nvrtcVersion(&major, &minor) != EBB_NVRTC_SUCCESS || !file)
        return;
    const char *slash = strrchr(file, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - file) : 0, file, major, minor);
    if (!ebb_loader_open(path, false))
        ebb_loader_take_error();
}

static ebb_status open_nvrtc(void) {
#define SYMBOL(name, ...) {#name, &nvrtc.name},
    static const ebb_symbol symbols[] = {EBB_NVRTC_FUNCTIONS(SYMBOL){NULL, NULL}};
    ebb_status status = ebb_cuda_load_from_toolkit("nvrtc", symbols);
    if (status != EBB_OK)
        return ebb_explain(status, "kernels need NVRTC");
    open_builtins_beside_nvrtc();
    return EBB_OK;
}

static ebb_status load(void) {
    static bool loaded;
    ebb_lock(EBB_LOCK_DRIVERS);
    ebb_status status = loaded ? EBB_OK : open_nvrtc();
    loaded = status == EBB_OK;
    ebb_unlock(EBB_LOCK_DRIVERS);
    return status;
}

/* The newest that NVRTC knows and the device can run. */
static ebb_status choose_target(int architecture, int *target) {
    int known[MAX_ARCHITECTURES];
    int count;
    EBB_TRY(CALL(nvrtcGetNumSupportedArchs, &count));
    if (count > MAX_ARCHITECTURES)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "NVRTC lists %d architectures, which is too many",
                        count);
    EBB_TRY(CALL(nvrtcGetSupportedArchs, known));
    *target = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > *target)
            *target = known[i];
    if (*target == 0)
        return ebb_fail(
            EBB_ERROR_UNSUPPORTED,
            "this NVRTC has dropped sm_%d. Put CUDA 12 on the library path, or set CUDA_HOME to it",
            architecture);
    return EBB_OK;
}

static ebb_status fetch(nvrtc_program program, unsigned (*get_size)(nvrtc_program, size_t *),
                        unsigned (*get)(nvrtc_program, char *), char **output) {
    size_t size;
    EBB_TRY(check(get_size(program, &size), "asking for an output's size"));
    char *bytes = calloc(1, size + 1);
    if (!bytes)
        return ebb_fail_host_memory();
    ebb_status status = check(get(program, bytes), "reading an output");
    if (status == EBB_OK)
        *output = bytes;
    else
        free(bytes);
    return status;
}

/* Machine code where NVRTC knows the device, since an older driver refuses newer PTX. */
static ebb_status build(nvrtc_program program, int target, bool as_ptx, char **image) {
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
             as_ptx ? "compute" : "sm", target);
    const char *const options[] = {architecture, "--std=c++20",
                                   "--device-as-default-execution-space", "--generate-line-info",
                                   "--disable-warnings"};
    if (CALL(nvrtcCompileProgram, program, EBB_COUNT_OF(options), options) == EBB_OK)
        return as_ptx ? fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, image)
                      : fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, image);
    char *log;
    EBB_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log));
    ebb_status status = *log ? ebb_fail_compile(log) : ebb_last_status();
    free(log);
    return status;
}

ebb_status ebb_cuda_compile(const char *source, int architecture, char **image) {
    int target;
    nvrtc_program program;
    EBB_TRY(load());
    EBB_TRY(choose_target(architecture, &target));
    EBB_TRY(CALL(nvrtcCreateProgram, &program, source, "ebbpool.cu", 0, NULL, NULL));
    ebb_status status = build(program, target, target != architecture, image);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

ebb_status ebb_cuda_macro_value(int architecture, const char *name, int *value) {
    static const char *const names[] = {"__CUDACC__", "__CUDACC_RTC__", "__CUDACC_VER_MAJOR__",
                                        "__CUDACC_VER_MINOR__", "__CUDA_ARCH__"};
    int major, minor, target;
    EBB_TRY(load());
    EBB_TRY(CALL(nvrtcVersion, &major, &minor));
    EBB_TRY(choose_target(architecture, &target));
    const int values[] = {1, 1, major, minor, 10 * target};
    for (size_t i = 0; i < EBB_COUNT_OF(names); i++)
        *value = strcmp(name, names[i]) == 0 ? values[i] : *value;
    return EBB_OK;
}
