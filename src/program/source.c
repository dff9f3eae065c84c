#include "program/source.h"

#include "base/embedded.h"
#include "base/error.h"
#include "program/constants.h"
#include "program/entry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ebb_internal_kernel *kernel;
    const ebb_device *device;
    char *text;
} program;

/* In this order, since no file can include another on a device. The atomics and the random numbers
 * are many functions, which take long to compile, so only a text that names one gets them. */
static void write_prelude(ebb_writer *writer, const program *of) {
    EBB_WRITE_EMBEDDED(writer, "src/program/prelude.h");
    EBB_WRITE_EMBEDDED(writer, "include/ebbpool/maths.h");
    EBB_WRITE_EMBEDDED(writer, "include/ebbpool/internal/each.h");
    EBB_WRITE_EMBEDDED(writer, "include/ebbpool/internal/numbers.h");
    EBB_WRITE_EMBEDDED(writer, "include/ebbpool/internal/fold.h");
    EBB_WRITE_EMBEDDED(writer, "include/ebbpool/internal/language.h");
    EBB_WRITE_EMBEDDED(writer, "src/program/prelude_numbering.h");
    if (strstr(of->text, "ebb_atomic"))
        EBB_WRITE_EMBEDDED(writer, "include/ebbpool/internal/atomics.h");
    if (strstr(of->text, "ebb_rand")) {
        EBB_WRITE_EMBEDDED(writer, "include/ebbpool/random_state.h");
        EBB_WRITE_EMBEDDED(writer, "include/ebbpool/philox.h");
    }
    if (ebb_reducer_of(of->kernel))
        EBB_WRITE_EMBEDDED(writer, "src/program/prelude_reduction.h");
}

/* A variable stays in memory only if code indexes it or takes its address. Any bracket or ampersand
 * is taken for that, but for the bracket of `.dims[0]`. Random numbers are made in local arrays. */
static bool may_index_locals(const char *text) {
    for (const char *c = text; (c = strpbrk(c, "[&")); c++) {
        const bool is_dim =
            c - text >= 5 && strncmp(c - 5, ".dims[", 6) == 0 && c[1] && c[2] == ']';
        if (c[0] == '&' && c[1] == '&')
            c++;
        else if (!is_dim)
            return true;
    }
    return strstr(text, "ebb_rand");
}

/* Points are independent, but the lanes of a vectorised loop would share a local array. With one of
 * those, the compiler has to check for itself that the lanes' addresses are apart. A program may
 * say that it needs no such check. */
static void write_loop_pragma(ebb_writer *writer, const program *of) {
    ebb_write(writer,
              "#if %d && !defined(EBB_INTERNAL_INDEXES_NO_LOCALS)\n"
              "#define EBB_INTERNAL_BEFORE_POINTS EBB_INTERNAL_VECTORISE_IF_SAFE\n#else\n"
              "#define EBB_INTERNAL_BEFORE_POINTS EBB_INTERNAL_VECTORISE\n#endif\n",
              may_index_locals(of->text));
}

static void write_source(ebb_writer *writer, const void *subject) {
    const program *of = subject;
    const ebb_device_facts *facts = &of->device->facts;
    ebb_write(writer,
              "#define EBB_ON_DEVICE 1\n#define EBB_HAS_F64 %d\n#define EBB_INTERNAL_IS_GPU %d\n",
              !facts->lack_of_f64, facts->is_gpu);
    const bool loops = facts->loops_over_points && of->kernel->kind == EBB_INTERNAL_OF_POINTS;
    if (loops)
        ebb_write(writer, "#define EBB_INTERNAL_LOOPS_OVER_POINTS\n");
    if (of->kernel->checks_bounds)
        ebb_write(writer, "#define EBB_BOUNDS_CHECK 1\n");
    of->device->backend->dialect->write(writer);
    const bool has_wide_long = ebb_has_wide_long(of->device->backend->dialect);
    ebb_write_host_constants(writer, has_wide_long);
    ebb_write_conversions(writer, has_wide_long);
    write_prelude(writer, of);
    ebb_write(writer, "%s", of->text);
    if (loops)
        write_loop_pragma(writer, of);
    ebb_write_entries(writer, of->kernel, of->device);
}

ebb_status ebb_program_source(const ebb_internal_kernel *kernel, ebb_front_end *front_end,
                              const ebb_stream *stream, char **source) {
    program made = {.kernel = kernel, .device = stream->device};
    if (!EBB_CAN_EMBED)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "kernels are embedded only on x86-64 and AArch64");
    EBB_TRY(front_end(kernel, stream, &made.text));
    *source = ebb_write_text(write_source, &made);
    free(made.text);
    return *source ? EBB_OK : ebb_fail_host_memory();
}
