#include "text/reader.h"

#include "base/error.h"
#include "text/include.h"
#include "text/rename.h"

#include <string.h>

typedef struct {
    ebb_file_set files;
    const ebb_dialect *dialect;
} reading;

static ebb_status open_files(ebb_file_set *files, const ebb_internal_kernel *kernel) {
    EBB_TRY(ebb_files_open(files, *kernel->records));
    const ebb_internal_record *record = ebb_record_at(*kernel->records, &kernel->origin);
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

static void write_files(ebb_writer *writer, const void *subject) {
    const reading *from = subject;
    ebb_write_renamings(writer, &from->files, from->dialect);
    ebb_write_needed_files(writer, &from->files, from->dialect);
}

ebb_status ebb_read_kernel_files(const ebb_internal_kernel *kernel, const ebb_dialect *dialect,
                                 char **text) {
    reading from = {.dialect = dialect};
    const ebb_status status = open_files(&from.files, kernel);
    *text = status == EBB_OK ? ebb_write_text(write_files, &from) : NULL;
    ebb_files_close(&from.files);
    return status == EBB_OK && !*text ? ebb_fail_host_memory() : status;
}

ebb_text ebb_name_line(const ebb_internal_kernel *kernel, int path_size, int line) {
    ebb_text text = {""};
    for (const ebb_internal_record *file = *kernel->records; file; file = file->next) {
        const char *path = file->origin.path;
        if (strlen(path) + 1 == (size_t)path_size && !strstr(text.chars, path))
            ebb_text_append(&text, "%s%s:%d", *text.chars ? " or " : "", path, line);
    }
    if (!*text.chars)
        ebb_text_append(&text, "line %d", line);
    return text;
}
