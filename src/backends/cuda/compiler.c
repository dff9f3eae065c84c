#include "backends/cuda/compiler.h"

#include "backends/cuda/toolkit.h"
#include "base/disk_cache.h"
#include "base/error.h"
#include "base/text.h"
#include "os/sizes.h"
#include "os/thread.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARCHITECTURES 128

static ebb_nvrtc_api nvrtc;
static ebb_text identity; /* Tells this NVRTC from others. */

static ebb_status check(unsigned result, const char *call) {
    if (result == EBB_NVRTC_SUCCESS)
        return EBB_OK;
    return ebb_fail(result == EBB_NVRTC_ERROR_OUT_OF_MEMORY ? EBB_ERROR_MEMORY : EBB_ERROR_DEVICE,
                    "%s failed with NVRTC error %u", call, result);
}

#define CALL(function, ...) check(nvrtc.function(__VA_ARGS__), #function)

/* NVRTC asks the loader for its builtins by name, which fails if their folder is not on the path,
 * unless they are open already. If they are not beside it, the loader may still find them. */
static void open_builtins_beside(const char *file, int major, int minor) {
    char path[EBB_PATH_SIZE];
    snprintf(path, sizeof path, "%.*s" EBB_NVRTC_BUILTINS_FILE,
             (int)(ebb_last_part_of_path(file) - file), file, major, minor);
    if (!ebb_loader_open(path, false))
        ebb_loader_take_error();
}

static ebb_status open_nvrtc(void) {
#define SYMBOL(name, ...) {#name, &nvrtc.name},
    static const ebb_symbol symbols[] = {EBB_NVRTC_FUNCTIONS(SYMBOL){NULL, NULL}};
    ebb_status status =
        ebb_cuda_load_from_toolkit(EBB_NVRTC_FILE, EBB_UNVERSIONED_FILE("nvrtc"), symbols);
    if (status != EBB_OK)
        return ebb_explain(status, "kernels need NVRTC");
    int major, minor;
    EBB_TRY(CALL(nvrtcVersion, &major, &minor));
    char file[EBB_PATH_SIZE] = "";
    if (ebb_loader_file_of(__extension__(void *) nvrtc.nvrtcVersion, file))
        open_builtins_beside(file, major, minor);
    /* Only its file tells one update of a version from the next. */
    const ebb_file_facts facts = ebb_os_file_facts(file);
    ebb_text_append(&identity, "NVRTC %d.%d, of %" PRIu64 " bytes, dated %" PRId64, major, minor,
                    facts.size, facts.nanoseconds);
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
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "this NVRTC has dropped sm_%d. Put CUDA 12 " EBB_CUDA_PLACE_ADVICE " to it",
                        architecture);
    return EBB_OK;
}

static ebb_status fetch(nvrtc_program program, unsigned (*get_size)(nvrtc_program, size_t *),
                        unsigned (*get)(nvrtc_program, char *), ebb_blob *output) {
    size_t size;
    EBB_TRY(check(get_size(program, &size), "asking for an output's size"));
    char *bytes = calloc(1, size + 1);
    if (!bytes)
        return ebb_fail_host_memory();
    ebb_status status = check(get(program, bytes), "reading an output");
    if (status == EBB_OK)
        *output = (ebb_blob){bytes, size};
    else
        free(bytes);
    return status;
}

/* All that decides an image. */
typedef struct {
    const char *source;
    bool as_ptx;
    const char *options[5];
} request;

static ebb_status build(nvrtc_program program, const request *wanted, ebb_blob *image) {
    if (CALL(nvrtcCompileProgram, program, EBB_COUNT_OF(wanted->options), wanted->options) ==
        EBB_OK)
        return wanted->as_ptx ? fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, image)
                              : fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, image);
    ebb_blob log;
    EBB_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log));
    ebb_status status = *log.bytes ? ebb_fail_compile(log.bytes) : ebb_last_status();
    free(log.bytes);
    return status;
}

static ebb_status compile(const request *wanted, ebb_blob *image) {
    nvrtc_program program;
    EBB_TRY(CALL(nvrtcCreateProgram, &program, wanted->source, "ebbpool.cu", 0, NULL, NULL));
    ebb_status status = build(program, wanted, image);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

/* A program's source includes no file. */
static void write_key(ebb_writer *writer, const void *subject) {
    const request *wanted = subject;
    ebb_write(writer, "%s\n", identity.chars);
    for (size_t i = 0; i < EBB_COUNT_OF(wanted->options); i++)
        ebb_write(writer, "%s\n", wanted->options[i]);
    ebb_write(writer, "%s", wanted->source);
}

static ebb_status find_or_compile(const ebb_disk_cache *cache, const request *wanted,
                                  char **image) {
    char *key = ebb_write_text(write_key, wanted);
    if (!key)
        return ebb_fail_host_memory();
    ebb_status status = EBB_OK;
    ebb_blob found = ebb_disk_cache_find(cache, key);
    if (!found.bytes && (status = compile(wanted, &found)) == EBB_OK)
        ebb_disk_cache_keep(cache, key, found);
    free(key);
    *image = found.bytes;
    return status;
}

ebb_status ebb_cuda_compile(const char *source, int architecture, char **image) {
    int target;
    EBB_TRY(load());
    EBB_TRY(choose_target(architecture, &target));
    /* Machine code where NVRTC knows the device, since an older driver refuses newer PTX. */
    const bool as_ptx = target != architecture;
    ebb_text for_target = {"--gpu-architecture="};
    ebb_text_append(&for_target, "%s_%d", as_ptx ? "compute" : "sm", target);
    const request wanted = {source,
                            as_ptx,
                            {for_target.chars, "--std=c++20", "--device-as-default-execution-space",
                             "--generate-line-info", "--disable-warnings"}};
    ebb_disk_cache cache;
    EBB_TRY(ebb_disk_cache_open(&cache));
    const ebb_status status = find_or_compile(&cache, &wanted, image);
    ebb_disk_cache_close(&cache);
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
