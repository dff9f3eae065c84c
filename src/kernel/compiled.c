#include "kernel/compiled.h"

#include "base/error.h"
#include "base/profiler.h"
#include "kernel/entry.h"
#include "kernel/groups.h"
#include "kernel/source.h"

#include <stdlib.h>
#include <string.h>

/* Known by its source, since each translation unit that includes a kernel has its own copy. */
typedef struct program {
    struct program *next;
    const ebb_device *device;
    const void *domain;
    char *source;
    ebb_mutex lock; /* Held while it compiles. */
    bool is_compiled;
    ebb_function functions[EBB_ENTRIES];
} program;

/* A kernel's list of its compiled programs. */
typedef struct ebb_internal_compiled {
    struct ebb_internal_compiled *next;
    const program *program;
    bool has_deep_views;
} link;

static program *programs;

static bool serves(const program *known, const ebb_stream *stream) {
    return known->device == stream->device && known->domain == stream->queue.domain;
}

static ebb_status check_type(const ebb_leaf *leaf, void *device) {
    ebb_dtype dtype = leaf->field->type ? leaf->field->type->dtype : leaf->field->value_dtype;
    ebb_status status = ebb_check_supported(device, dtype);
    return status == EBB_OK
               ? EBB_OK
               : ebb_explain(status, "%s is %s", ebb_leaf_path(leaf).chars, ebb_dtype_name(dtype));
}

static ebb_status check_parameters(const ebb_internal_kernel *kernel, const ebb_device *device) {
    if (ebb_reducer_of(kernel))
        EBB_TRY(ebb_check_supported(device, ebb_reducer_of(kernel)->dtype));
    EBB_TRY(ebb_each_leaf(kernel->parameters, check_type, (void *)device));
    size_t bytes = ebb_argument_block_size(kernel) + sizeof(uint64_t) * ebb_buffer_count(kernel);
    size_t limit = ebb_smaller(device->facts.argument_bytes, EBB_MAX_ARGUMENT_BYTES);
    if (bytes > limit)
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "its arguments take %zu bytes, and the device's limit is %zu. Pass fewer "
                        "arrays, or put large values in an array",
                        bytes, limit);
    if (device->facts.max_buffers && ebb_buffer_count(kernel) > device->facts.max_buffers)
        return ebb_fail(
            EBB_ERROR_UNSUPPORTED,
            "its arrays take %zu buffers, and the device's limit is %zu. Pass fewer arrays",
            ebb_buffer_count(kernel), device->facts.max_buffers);
    return EBB_OK;
}

/* Takes the source over. NULL if the host is out of memory. */
static program *find_program(const ebb_stream *stream, char *source) {
    ebb_lock(EBB_LOCK_LISTS);
    program *known = programs;
    while (known && !(serves(known, stream) && strcmp(known->source, source) == 0))
        known = known->next;
    program *made = known ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (program){.next = programs, stream->device, stream->queue.domain, source};
        ebb_mutex_init(&made->lock);
        programs = made;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    if (!made)
        free(source);
    return made ? made : known;
}

/* Puts the device's lack before a compiler's message that comes of it. */
static ebb_status explain_compile_error(const ebb_device *device) {
    if (strstr(ebb_last_error(), "ebb_internal_no_64_bit_atomics"))
        return ebb_fail(
            EBB_ERROR_UNSUPPORTED,
            "it uses a 64-bit atomic, and the device has none. Use int32_t, uint32_t or float");
    if (device->facts.lack_of_f64 && strstr(ebb_last_error(), "double"))
        ebb_prefix_error(NULL,
                         "the device has no f64, so code that uses double needs #if EBB_HAS_F64");
    return EBB_ERROR_COMPILE;
}

static ebb_status compile(program *wanted, const ebb_internal_kernel *kernel,
                          const ebb_stream *stream) {
    const ebb_text names[EBB_ENTRIES] = {ebb_entry_name(kernel, false),
                                         ebb_entry_name(kernel, true)};
    const char *const entries[EBB_ENTRIES] = {names[0].chars, names[1].chars};
    ebb_status status = EBB_OK;
    ebb_mutex_lock(&wanted->lock);
    if (!wanted->is_compiled)
        status = EBB_PROFILED("ebbpool: compile",
                              stream->device->backend->compile(&stream->queue, wanted->source,
                                                               entries, wanted->functions));
    wanted->is_compiled = status == EBB_OK;
    ebb_mutex_unlock(&wanted->lock);
    return status == EBB_ERROR_COMPILE ? explain_compile_error(stream->device) : status;
}

static ebb_status add_program(ebb_internal_kernel *kernel, bool has_deep_views, ebb_stream *stream,
                              const ebb_function **functions) {
    char *source;
    EBB_TRY(check_parameters(kernel, stream->device));
    EBB_TRY(ebb_stream_check_live(stream));
    EBB_TRY(ebb_kernel_source(kernel, has_deep_views, stream->device, &source));
    program *wanted = find_program(stream, source);
    if (!wanted)
        return ebb_fail_host_memory();
    EBB_TRY(compile(wanted, kernel, stream));
    for (int i = 0; ebb_group_of(kernel) && i < EBB_ENTRIES; i++)
        EBB_TRY(ebb_check_group_fits(ebb_group_of(kernel), &wanted->functions[i]));
    link *added = malloc(sizeof *added);
    if (!added)
        return ebb_fail_host_memory();
    ebb_lock(EBB_LOCK_LISTS);
    *added = (link){kernel->compiled, wanted, has_deep_views};
    __atomic_store_n(&kernel->compiled, added, __ATOMIC_RELEASE);
    ebb_unlock(EBB_LOCK_LISTS);
    *functions = wanted->functions;
    return EBB_OK;
}

/* Nothing can be compiled during a capture, so on a device that has captures, the program from a
 * kernel's first use must serve all views. */
static bool needs_deep_program(bool has_deep_views, const ebb_stream *stream) {
    return has_deep_views || stream->device->backend->find_capture;
}

const ebb_function *ebb_compiled_functions(const ebb_internal_kernel *kernel, bool has_deep_views,
                                           const ebb_stream *stream) {
    for (const link *known = __atomic_load_n(&kernel->compiled, __ATOMIC_ACQUIRE); known;
         known = known->next)
        if (serves(known->program, stream) &&
            known->has_deep_views == needs_deep_program(has_deep_views, stream))
            return known->program->functions;
    return NULL;
}

ebb_status ebb_find_functions(ebb_internal_kernel *kernel, bool has_deep_views, ebb_stream *stream,
                              const ebb_function **functions) {
    *functions = ebb_compiled_functions(kernel, has_deep_views, stream);
    if (*functions)
        return EBB_OK;
    ebb_status status =
        add_program(kernel, needs_deep_program(has_deep_views, stream), stream, functions);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "on %s", stream->device->name);
}

static ebb_status compile_ahead(ebb_internal_kernel *kernel, ebb_stream *stream) {
    const ebb_function *functions;
    EBB_TRY(ebb_stream_check(stream));
    EBB_TRY(ebb_device_check_reachable(stream->device));
    if (ebb_group_of(kernel))
        EBB_TRY(ebb_check_group_kernel(kernel, stream->device));
    return ebb_stream_is_host(stream) ? EBB_OK
                                      : ebb_find_functions(kernel, false, stream, &functions);
}

ebb_status ebb_internal_compile(ebb_internal_kernel *kernel, ebb_stream *stream) {
    ebb_status status = compile_ahead(kernel, stream);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot compile %s", kernel->name);
}
