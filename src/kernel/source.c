#include "kernel/source.h"

#include "base/error.h"
#include "kernel/constants.h"
#include "kernel/entry.h"
#include "kernel/include.h"
#include "kernel/rename.h"

#include <stdlib.h>

/* The library's own text for devices, and the user's. */
typedef struct {
    ebb_file_set prelude;
    ebb_file_set files;
    const ebb_internal_kernel *kernel;
    const ebb_device *device;
    bool has_deep_views;
} material;

#define PRELUDE_FILES 7
#define EMBED(number, folder, file)                                                           \
    records[number] =                                                                         \
        (ebb_internal_file){{file, .order = (number)}, file, .next = records + (number) + 1}; \
    EBB_INTERNAL_EMBED(records[number].text, EBB_ROOT folder file)

static ebb_status open_prelude(ebb_file_set *prelude, ebb_internal_file records[PRELUDE_FILES]) {
    EMBED(0, "src/", "kernel/prelude.h");
    EMBED(1, "src/", "kernel/prelude_reduction.h");
    EMBED(2, "include/", "ebbpool/internal/language.h");
    EMBED(3, "include/", "ebbpool/internal/atomics.h");
    EMBED(4, "include/", "ebbpool/internal/fold.h");
    EMBED(5, "include/", "ebbpool/internal/numbers.h");
    EMBED(6, "include/", "ebbpool/internal/each.h");
    records[PRELUDE_FILES - 1].next = NULL;
    EBB_TRY(ebb_files_open(prelude, records));
    ebb_mark_needed_files(prelude, records);
    return EBB_OK;
}

static ebb_status open_files(ebb_file_set *files, const ebb_internal_kernel *kernel) {
    EBB_TRY(ebb_files_open(files, *kernel->files));
    const ebb_internal_file *record = ebb_record_at(*kernel->files, &kernel->origin);
    if (!record)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "%s is not embedded. Put EBB_KERNEL_FILE(\"%s\"); before its kernels",
                        kernel->origin.path, ebb_last_part_of_path(kernel->origin.path));
    ebb_mark_needed_files(files, record);
    EBB_EACH_FILE (file, files)
        if (file->is_needed)
            EBB_TRY(ebb_file_check(files, file));
    return EBB_OK;
}

/* The atomics' many functions take long to compile, so only files that name one get them. */
static bool names_an_atomic(const ebb_file_set *files) {
    EBB_EACH_FILE (file, files)
        for (const ebb_token *token = file->tokens.first;
             file->is_needed && token->kind != EBB_TOKEN_NONE; token++)
            if (ebb_token_starts_with(token, (ebb_word){"ebb_atomic", sizeof "ebb_atomic" - 1}))
                return true;
    return false;
}

static void write_source(ebb_writer *writer, const material *from) {
    const ebb_device_facts *facts = &from->device->facts;
    const ebb_dialect *dialect = from->device->backend->dialect;
    ebb_write(
        writer,
        "#define EBB_ON_DEVICE 1\n#define EBB_HAS_F64 %d\n#define EBB_INTERNAL_IS_GPU %d\n%s%s",
        !facts->lack_of_f64, facts->is_gpu,
        from->kernel->checks_bounds ? "#define EBB_BOUNDS_CHECK 1\n" : "", dialect->text());
    if (from->has_deep_views)
        ebb_write(writer, "#define EBB_INTERNAL_HAS_DEEP_VIEWS\n");
    if (!names_an_atomic(&from->files))
        ebb_write(writer, "#define EBB_INTERNAL_WITHOUT_ATOMICS\n");
    ebb_write_host_constants(writer);
    ebb_write_needed_files(writer, &from->prelude, dialect);
    ebb_write_renamings(writer, &from->files, dialect);
    ebb_write_needed_files(writer, &from->files, dialect);
    ebb_write_entries(writer, from->kernel, from->device);
}

static ebb_status make_source(const material *from, char **source) {
    ebb_writer measure = {0};
    write_source(&measure, from);
    ebb_writer writer = {.text = malloc(measure.length + 1), .size = measure.length + 1};
    if (!writer.text)
        return ebb_fail_host_memory();
    write_source(&writer, from);
    *source = writer.text;
    return EBB_OK;
}

ebb_status ebb_kernel_source(const ebb_internal_kernel *kernel, bool has_deep_views,
                             const ebb_device *device, char **source) {
    ebb_internal_file prelude_records[PRELUDE_FILES];
    material from = {.kernel = kernel, .device = device, .has_deep_views = has_deep_views};
    ebb_status status = open_files(&from.files, kernel);
    if (status == EBB_OK)
        status = open_prelude(&from.prelude, prelude_records);
    if (status == EBB_OK)
        status = make_source(&from, source);
    ebb_files_close(&from.prelude);
    ebb_files_close(&from.files);
    return status;
}
