#include "program/compiled.h"

#include "base/error.h"
#include "base/profiler.h"
#include "program/entry.h"
#include "program/limits.h"
#include "program/source.h"

#include <stdlib.h>
#include <string.h>

/* Known by its source, since each translation unit that includes a kernel has its own copy. */
typedef struct program {
    struct program *next;
    const ebb_device *device;
    const void *domain;
    char *source;
    size_t users;   /* Under EBB_LOCK_LISTS. Kernels that have it, or have tried to. */
    ebb_mutex lock; /* Held while it compiles. */
    bool is_compiled;
    ebb_saved_error fault; /* In its source, which it would only take time to find again. */
    ebb_function functions[EBB_ENTRIES];
} program;

/* A kernel's list of its compiled programs. */
typedef struct ebb_internal_compiled {
    struct ebb_internal_compiled *next;
    program *program;
} link;

static program *programs;

static bool serves(const program *known, const ebb_stream *stream) {
    return known->device == stream->device && known->domain == stream->queue.domain;
}

/* Takes the source over, and counts one more user. NULL if the host is out of memory. */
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
    if (made || known)
        (made ? made : known)->users++;
    ebb_unlock(EBB_LOCK_LISTS);
    if (!made)
        free(source);
    return made ? made : known;
}

/* NULL if the stream's device has no program without users. */
static program *take_unused_program(const ebb_stream *stream) {
    ebb_lock(EBB_LOCK_LISTS);
    program **slot = &programs;
    while (*slot && ((*slot)->users > 0 || !serves(*slot, stream)))
        slot = &(*slot)->next;
    program *unused = *slot;
    if (unused)
        *slot = unused->next;
    ebb_unlock(EBB_LOCK_LISTS);
    return unused;
}

/* This may wait for the device, so it is done only beside a compilation, which is slower still. */
static void unload_unused_programs(const ebb_stream *stream) {
    for (program *unused; (unused = take_unused_program(stream));) {
        if (stream->device->backend->unload(&stream->queue, unused->functions) != EBB_OK) {
            ebb_lock(EBB_LOCK_LISTS);
            unused->next = programs;
            programs = unused;
            ebb_unlock(EBB_LOCK_LISTS);
            break;
        }
        ebb_mutex_destroy(&unused->lock);
        free(unused->source);
        free(unused);
    }
}

/* In the words of clang, NVRTC or gcc. */
static bool speaks_of_unknown_name(const char *log) {
    return strstr(log, "undeclared") || strstr(log, "unknown type name") ||
           strstr(log, "implicit declaration") || strstr(log, "is undefined") ||
           strstr(log, "not declared") || strstr(log, "does not name a type");
}

/* Puts the likely cause before a compiler's message. */
static ebb_status explain_compile_error(const ebb_device *device) {
    if (strstr(ebb_last_error(), "ebb_internal_no_64_bit_atomics"))
        return ebb_fail(
            EBB_ERROR_UNSUPPORTED,
            "it uses a 64-bit atomic, and the device has none. Use int32_t, uint32_t or float");
    if (device->facts.lack_of_f64 && strstr(ebb_last_error(), "double"))
        ebb_prefix_error(NULL,
                         "the device has no f64, so code that uses double needs #if EBB_HAS_F64");
    else if (speaks_of_unknown_name(ebb_last_error()))
        ebb_prefix_error(NULL, "devices know only the kernel language and kernel files. If a name "
                               "is a macro from anywhere else, add EBB_KERNEL_SETTING(NAME)");
    else if (strstr(ebb_last_error(), "address space"))
        ebb_prefix_error(NULL, "a pointer to a local variable needs EBB_LOCAL, and a constant "
                               "table is used by its name");
    return EBB_ERROR_COMPILE;
}

static ebb_status compile(program *wanted, const ebb_internal_kernel *kernel,
                          const ebb_stream *stream) {
    const ebb_text names[EBB_ENTRIES] = {ebb_entry_name(kernel, false),
                                         ebb_entry_name(kernel, true)};
    const char *const entries[EBB_ENTRIES] = {names[0].chars, names[1].chars};
    ebb_status status = EBB_OK;
    ebb_mutex_lock(&wanted->lock);
    if (wanted->fault.status != EBB_OK) {
        status = ebb_fail(wanted->fault.status, "%s", wanted->fault.message);
    } else if (!wanted->is_compiled) {
        unload_unused_programs(stream);
        status = EBB_PROFILED("ebbpool: compile",
                              stream->device->backend->compile(&stream->queue, wanted->source,
                                                               entries, wanted->functions));
    }
    wanted->is_compiled = status == EBB_OK;
    if (status == EBB_ERROR_COMPILE)
        wanted->fault = ebb_save_error();
    ebb_mutex_unlock(&wanted->lock);
    return status == EBB_ERROR_COMPILE ? explain_compile_error(stream->device) : status;
}

static ebb_status add_program(ebb_internal_kernel *kernel, ebb_front_end *front_end,
                              ebb_stream *stream, const ebb_function **functions) {
    char *source;
    EBB_TRY(ebb_check_parameters_fit(kernel, stream->device));
    EBB_TRY(ebb_stream_check_live(stream));
    EBB_TRY(ebb_program_source(kernel, front_end, stream, &source));
    program *wanted = find_program(stream, source);
    if (!wanted)
        return ebb_fail_host_memory();
    EBB_TRY(compile(wanted, kernel, stream));
    for (int i = 0; ebb_group_of(kernel) && i < EBB_ENTRIES; i++)
        EBB_TRY(ebb_check_registers_fit(ebb_group_of(kernel), &wanted->functions[i]));
    link *added = malloc(sizeof *added);
    if (!added)
        return ebb_fail_host_memory();
    ebb_lock(EBB_LOCK_LISTS);
    *added = (link){kernel->compiled, wanted};
    __atomic_store_n(&kernel->compiled, added, __ATOMIC_RELEASE);
    ebb_unlock(EBB_LOCK_LISTS);
    *functions = wanted->functions;
    return EBB_OK;
}

const ebb_function *ebb_compiled_functions(const ebb_internal_kernel *kernel,
                                           const ebb_stream *stream) {
    for (const link *known = __atomic_load_n(&kernel->compiled, __ATOMIC_ACQUIRE); known;
         known = known->next)
        if (serves(known->program, stream))
            return known->program->functions;
    return NULL;
}

ebb_status ebb_find_functions(ebb_internal_kernel *kernel, ebb_front_end *front_end,
                              ebb_stream *stream, const ebb_function **functions) {
    *functions = ebb_compiled_functions(kernel, stream);
    if (*functions)
        return EBB_OK;
    ebb_status status = add_program(kernel, front_end, stream, functions);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "on %s", stream->device->name);
}

void ebb_forget_functions(ebb_internal_kernel *kernel) {
    while (kernel->compiled) {
        link *first = kernel->compiled;
        kernel->compiled = first->next;
        ebb_lock(EBB_LOCK_LISTS);
        first->program->users--;
        ebb_unlock(EBB_LOCK_LISTS);
        free(first);
    }
}
