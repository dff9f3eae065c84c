/* Compile options, libraries, functions and pipelines. compile.sh does the compiling. */
#include "sim/compile.h"
#include "sim/metal/face.h"

#include <dlfcn.h>
#include <stdio.h>

typedef struct {
    object base;
    bool is_safe;
    bool is_precise;
    unsigned long version;
} options;

METHOD(set_fast_math, options) {
    self->is_safe = self->is_precise = !(uint8_t)NEXT(int);
    return 0;
}

METHOD(set_math_mode, options) {
    self->is_safe = NEXT(long) == 0;
    return 0;
}

METHOD(set_math_functions, options) {
    self->is_precise = NEXT(long) == 1;
    return 0;
}

METHOD(set_version, options) {
    self->version = NEXT(unsigned long);
    return 0;
}

const kind options_kind = {"MTLCompileOptions", sizeof(options),
                           (const binding[]){
                               {"init", initialise},
                               {"setFastMathEnabled:", set_fast_math},
                               {"setMathMode:", set_math_mode},
                               {"setMathFloatingPointFunctions:", set_math_functions},
                               {"setLanguageVersion:", set_version},
                               {0},
                           },
                           NULL};

METHOD(most_threads, pipeline) {
    return max_group_items_of(self);
}

const kind pipeline_kind = {"MTLComputePipelineState", sizeof(pipeline),
                            (const binding[]){{"maxTotalThreadsPerThreadgroup", most_threads}, {0}},
                            NULL};

static const kind function_kind = {"MTLFunction", sizeof(pipeline), (const binding[]){{0}}, NULL};

typedef struct {
    object base;
    int device;
    void *code;
} library;

METHOD(new_function, library) {
    const string *name = NEXT_OBJECT(string_kind);
    char symbol[256];
    snprintf(symbol, sizeof symbol, "sim_%s", name->text);
    const gpu_kernel *kernel = dlsym(self->code, symbol);
    if (!kernel)
        return 0;
    pipeline *made = new_object(&function_kind);
    *made = (pipeline){made->base, self->device, kernel};
    return (uintptr_t)made;
}

static const kind library_kind = {"MTLLibrary", sizeof(library),
                                  (const binding[]){{"newFunctionWithName:", new_function}, {0}},
                                  NULL};

uintptr_t new_library(void *self, va_list *arguments) {
    static const char *const files[] = {"metal/compile.sh", "metal/metal_stdlib", "metal/entry.hpp",
                                        NULL};
    const string *source = NEXT_OBJECT(string_kind);
    const options *chosen = NEXT_OBJECT(options_kind);
    void **error = NEXT(void **);
    if (!chosen->is_safe || !chosen->is_precise)
        gpu_forbid("a library was compiled with fast math");
    if (chosen->version >> 16 < 2 || chosen->version >> 16 > 4 || chosen->version < (2 << 16 | 2))
        gpu_forbid("64-bit integers need version 2.2 of the language");
    gpu_build build;
    if (!gpu_compile(files, source->text, &build)) {
        *error = autorelease(new_error(3, build.log));
        return 0;
    }
    library *made = new_object(&library_kind);
    *made = (library){made->base, ((device *)self)->number, dlopen(build.library, RTLD_NOW)};
    if (!made->code)
        gpu_forbid("%s", dlerror());
    sim_count.modules++;
    return (uintptr_t)made;
}

uintptr_t new_pipeline(void *self, va_list *arguments) {
    const pipeline *function = NEXT_OBJECT(function_kind);
    if (function->device != ((device *)self)->number)
        gpu_forbid("a function belongs to another device");
    pipeline *made = new_object(&pipeline_kind);
    *made = (pipeline){made->base, function->device, function->kernel};
    return (uintptr_t)made;
}
