#include "cuda_driver.h"

#include <dlfcn.h>
#include <string.h>

void load_function(void *function_pointer, const char *library, const char *name) {
    void *loaded = dlopen(library, RTLD_NOW);
    void *address = loaded ? dlsym(loaded, name) : NULL;
    require(address, name);
    memcpy(function_pointer, &address, sizeof address);
}

void enter_cuda(void) {
    struct {
        int (*cuDevicePrimaryCtxRetain)(void **, int);
        int (*cuCtxPushCurrent_v2)(void *);
    } cu;
    void *context;
    LOAD(cuDevicePrimaryCtxRetain);
    LOAD(cuCtxPushCurrent_v2);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxPushCurrent_v2, context);
}
