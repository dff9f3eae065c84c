#include "kernel/source.h"

#include "base/error.h"
#include "base/sizes.h"
#include "kernel/entry.h"
#include "kernel/include.h"

#include <stdlib.h>
#include <string.h>

static void write_prelude(ebb_writer *writer) {
    ebb_internal_file files[] = {{.origin.path = "prelude.h", .next = &files[1]},
                                 {.origin.path = "ebbpool/internal/language.h", .next = &files[2]},
                                 {.origin.path = "ebbpool/internal/numbers.h", .next = &files[3]},
                                 {.origin.path = "ebbpool/internal/each.h"}};
    EBB_INTERNAL_EMBED(files[0].text, EBB_ROOT "src/kernel/prelude.h");
    EBB_INTERNAL_EMBED(files[1].text, EBB_ROOT "include/ebbpool/internal/language.h");
    EBB_INTERNAL_EMBED(files[2].text, EBB_ROOT "include/ebbpool/internal/numbers.h");
    EBB_INTERNAL_EMBED(files[3].text, EBB_ROOT "include/ebbpool/internal/each.h");
    ebb_write_file(writer, files, files);
}

/* So that a field can be called `local`, and a helper `dot`. */
static void write_renamings(ebb_writer *writer, const char *words, const ebb_internal_file *files) {
    for (int length; *words; words += length + 1) {
        length = (int)strcspn(words, " ");
        ebb_write(writer, "#undef %.*s\n", length, words);
        if (!ebb_files_define(files, (ebb_word){words, length}))
            ebb_write(writer, "#define %.*s user_%.*s\n", length, words, length, words);
    }
}

/* Devices have vector types of all these names, and a user may call an integer type `uint8`. */
static void rename_vector_types(ebb_writer *writer, const ebb_internal_file *files) {
    static const char *const elements[] = {"bool",  "char",   "uchar", "short", "ushort",
                                           "int",   "uint",   "long",  "ulong", "half",
                                           "float", "double", "quad"};
    for (size_t i = 0; i < EBB_COUNT_OF(elements); i++) {
        const char *type = elements[i];
        ebb_text names = {""};
        ebb_text_append(&names, "%s2 %s3 %s4 %s8 %s16 ", type, type, type, type, type);
        write_renamings(writer, names.chars, files);
    }
}

static void write_source(ebb_writer *writer, const ebb_internal_kernel *kernel,
                         const ebb_internal_file *file, const ebb_device *device) {
    const ebb_dialect *dialect = &device->backend->dialect;
    ebb_write(
        writer,
        "#define EBB_ON_DEVICE 1\n#define EBB_HAS_F64 %d\n#define EBB_INTERNAL_IS_GPU %d\n%s%s",
        !device->facts.lack_of_f64, device->facts.is_gpu,
        kernel->checks_bounds ? "#define EBB_BOUNDS_CHECK 1\n" : "", dialect->text());
    write_prelude(writer);
    rename_vector_types(writer, *kernel->files);
    write_renamings(writer, dialect->reserved, *kernel->files);
    ebb_write_file_in_context(writer, file, *kernel->files);
    ebb_write_entries(writer, kernel, dialect);
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static ebb_status check_files(const ebb_internal_file *list) {
    for (const ebb_internal_file *file = list; file; file = file->next) {
        if (!file->text)
            return ebb_fail(EBB_ERROR_UNSUPPORTED,
                            "kernels are embedded only on x86-64 and AArch64");
        if (strcmp(last_part(file->name), last_part(file->origin.path)) != 0)
            return ebb_fail(
                EBB_ERROR_COMPILE,
                "at %s:%d, EBB_KERNEL_FILE names %s. It must name the file that it is in",
                file->origin.path, file->origin.line, file->name);
    }
    return EBB_OK;
}

ebb_status ebb_kernel_source(const ebb_internal_kernel *kernel, const ebb_device *device,
                             char **source) {
    EBB_TRY(check_files(*kernel->files));
    const ebb_internal_file *file = ebb_file_at(&kernel->origin, *kernel->files);
    if (!file)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "%s is not embedded. Put EBB_KERNEL_FILE(\"%s\"); before its kernels",
                        kernel->origin.path, last_part(kernel->origin.path));
    ebb_writer measure = {0};
    write_source(&measure, kernel, file, device);
    ebb_writer writer = {.text = malloc(measure.length + 1), .size = measure.length + 1};
    if (!writer.text)
        return ebb_fail_host_memory();
    write_source(&writer, kernel, file, device);
    *source = writer.text;
    return EBB_OK;
}
