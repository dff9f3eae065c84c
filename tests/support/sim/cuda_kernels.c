/* Modules and launches of the simulated libcuda.so.1. Its images come from nvrtc.c. */
#include "sim/cuda_face.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style. */

struct CUfunc_st {
    const gpu_kernel *kernel;
    int device;
};

struct CUmod_st {
    CUmodule next; /* So that those which last for ever do not count as leaks. */
    void *library;
    int device;
    int count;
    struct CUfunc_st functions[8];
};

static CUmodule modules;

/* The real NVRTC asks for one, to reach the driver's cache. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER_CONTEXT;
    face_check_no_capture("loading a module");
    const char *text = image;
    const char *library = strchr(text, ' ');
    if (!library)
        return CUDA_ERROR_INVALID_IMAGE;
    long target = strtol(strchr(text, '_') + 1, NULL, 10);
    int architecture = sim_control.architectures[face_device()];
    if (target > architecture || (strncmp(text, "sm_", 3) == 0 && target / 10 != architecture / 10))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = calloc(1, sizeof **module);
    if (!*module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **module = (struct CUmod_st){.next = modules, dlopen(library + 1, RTLD_NOW), face_device()};
    modules = *module;
    if (!(*module)->library)
        gpu_forbid("%s", dlerror());
    sim_count.modules++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER_CONTEXT;
    module->library = NULL;
    sim_count.modules--;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER_CONTEXT;
    char symbol[256];
    snprintf(symbol, sizeof symbol, "sim_%s", name);
    if (!module->library || module->count == 8)
        gpu_forbid("a module was unloaded, or has too many functions to simulate");
    *function = &module->functions[module->count++];
    **function = (struct CUfunc_st){dlsym(module->library, symbol), module->device};
    return (*function)->kernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static bool is_allowed(const gpu_grid *grid) {
    static const unsigned max_groups[] = {INT32_MAX, 65535, 65535};
    static const unsigned max_group[] = {1024, 1024, 64};
    for (int side = 0; side < 3; side++)
        if (grid->end[side] - 1 >= max_groups[side] || grid->group[side] - 1 >= max_group[side])
            return false;
    return grid->group[0] * grid->group[1] * grid->group[2] <= 1024;
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups_x, unsigned groups_y,
                        unsigned groups_z, unsigned x, unsigned y, unsigned z,
                        unsigned shared_bytes, CUstream handle, void **arguments, void **extra) {
    ENTER_CONTEXT;
    gpu_grid grid = {.end = {groups_x, groups_y, groups_z}, .group = {x, y, z}};
    if (function->device != face_device())
        return CUDA_ERROR_INVALID_HANDLE;
    if (!is_allowed(&grid) || shared_bytes || extra)
        return CUDA_ERROR_INVALID_VALUE;
    gpu_launch launch;
    gpu_prepare_launch(&launch, function->kernel, grid, arguments, function->device);
    return face_submit(handle, (gpu_work){.launch = &launch});
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
