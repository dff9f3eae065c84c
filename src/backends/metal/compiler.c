/* Building kernels, and encoding their launches. */
#include "backends/metal/metal.h"

#include <string.h>

/* Fast math is the default, and assumes that there is no NaN. macOS 15 renamed the switch. */
static objc_id new_options(void) {
    objc_id options = ASK(ASK(ebb_objc.options_class, alloc), init);
    SEND(options, set_language, EBB_MTL_LANGUAGE_2_4);
    if (SEND(options, responds_to, ebb_objc.selectors.set_math_mode)) {
        SEND(options, set_math_mode, EBB_MTL_MATH_SAFE);
        SEND(options, set_math_functions, EBB_MTL_FUNCTIONS_PRECISE);
    } else {
        SEND(options, set_fast_math, false);
    }
    return options;
}

ebb_status ebb_metal_macro_value(const ebb_queue *queue, const char *name, int *value) {
    (void)queue;
    if (strcmp(name, "__METAL__") == 0)
        *value = 1;
    if (strcmp(name, "__METAL_VERSION__") == 0)
        *value = 240; /* As new_options asks. */
    return EBB_OK;
}

static ebb_status build_library(objc_id device, const char *source, objc_id *library) {
    objc_id text = ebb_objc_new_string(source);
    if (!text)
        return ebb_fail(EBB_ERROR_COMPILE, "its file is not UTF-8, which Metal needs. Convert it");
    objc_id options = new_options();
    objc_id error = NULL;
    *library = options ? SEND(device, new_library, text, options, &error) : NULL;
    ASK(options, release);
    ASK(text, release);
    return *library ? EBB_OK : ebb_fail_compile(ebb_objc_error_text(error));
}

static ebb_status build_pipeline(objc_id device, objc_id library, const char *entry,
                                 ebb_function *built) {
    objc_id name = ebb_objc_new_string(entry);
    objc_id function = name ? SEND(library, new_function, name) : NULL;
    objc_id error = NULL;
    built->handle = function ? SEND(device, new_pipeline, function, &error) : NULL;
    built->max_group_items = ASK(built->handle, max_group_items);
    ASK(function, release);
    ASK(name, release);
    return built->handle ? EBB_OK : ebb_fail_compile(ebb_objc_error_text(error));
}

ebb_status ebb_metal_compile(const ebb_queue *queue, const char *source,
                             const char *const entries[EBB_ENTRIES],
                             ebb_function functions[EBB_ENTRIES]) {
    AUTORELEASE_POOL;
    objc_id library;
    EBB_TRY(build_library(queue->domain, source, &library));
    ebb_status status = EBB_OK;
    int tried = 0;
    for (; tried < EBB_ENTRIES && status == EBB_OK; tried++)
        status = build_pipeline(queue->domain, library, entries[tried], &functions[tried]);
    while (status != EBB_OK && tried-- > 0)
        ASK(functions[tried].handle, release);
    ASK(library, release);
    return status;
}

/* A command buffer retains the pipelines that it uses. */
ebb_status ebb_metal_unload(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]) {
    (void)queue;
    AUTORELEASE_POOL;
    for (int i = 0; i < EBB_ENTRIES; i++)
        ASK(functions[i].handle, release);
    return EBB_OK;
}

static mtl_size size_of(const size_t sides[3]) {
    return (mtl_size){sides[0], sides[1], sides[2]};
}

void ebb_metal_dispatch(objc_id encoder, const ebb_queue *queue, const void *details) {
    const ebb_grid *grid = details;
    SEND(encoder, set_pipeline, grid->function->handle);
    SEND(encoder, set_bytes, grid->block, grid->block_size, 0);
    for (size_t i = 0; i < grid->buffer_count; i++)
        SEND(encoder, set_buffer,
             grid->buffers[i] ? grid->buffers[i] : ebb_metal_placeholder(queue), 0, 1 + i);
    SEND(encoder, dispatch, size_of(grid->groups), size_of(grid->group));
}
