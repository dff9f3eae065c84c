#include "text/preprocess.h"

#include "base/error.h"
#include "text/directives.h"
#include "text/paths.h"
#include "text/predefined.h"

/* The last record that the kernel's file had before the kernel, or NULL. */
static const ebb_record *record_of_kernel(const ebb_file_set *set,
                                          const ebb_internal_origin *origin) {
    const ebb_source_file *file = ebb_file_at(set, origin->path);
    const ebb_record *latest = NULL;
    for (const ebb_record *record = set->records; record < set->end; record++)
        if (record->host->name && record->file == file &&
            record->host->origin.order < origin->order)
            latest = record;
    return latest;
}

static ebb_record_range range_from(const ebb_file_set *set, ebb_record *root) {
    const int level = root->host->origin.include_level;
    ebb_record *end = root + 1;
    while (end < set->end && end->host->origin.include_level + !end->host->name > level)
        end++;
    return (ebb_record_range){set, root, end};
}

static bool defines_kernel(ebb_span tokens, const char *name) {
    EBB_EACH_TOKEN (token, tokens)
        if (ebb_starts_kernel(token, name))
            return true;
    return false;
}

/* Gives the visit of the last root that defines the kernel, or NULL. A record is a root unless an
 * earlier root has led to it. */
static ebb_visit *read_roots(ebb_preprocessor *reader, const ebb_file_set *set,
                             const ebb_record *last, const char *kernel_name) {
    ebb_visit *kernels_root = NULL;
    for (ebb_record *record = set->records; record <= last; record++) {
        if (!record->host->name || record->pass < record->file->own_passes)
            continue;
        const ptrdiff_t start = ebb_span_length(reader->output.span);
        reader->root = range_from(set, record);
        ebb_visit *root = ebb_read_root(reader);
        const ebb_span output = reader->output.span;
        if (output.first &&
            defines_kernel((ebb_span){output.first + start, output.end}, kernel_name))
            kernels_root = root;
    }
    return kernels_root;
}

/* A refusal that stands in the kernel's own file is the likeliest reason. */
static ebb_status explain_absence(const ebb_preprocessor *reader, const ebb_record *record,
                                  const ebb_internal_kernel *kernel) {
    EBB_EACH_TOKEN (token, reader->output.span)
        if (token->kind == EBB_TOKEN_REFUSAL &&
            token->visit->path == record->file->record->origin.path)
            return ebb_fail(EBB_ERROR_COMPILE, "%.*s", EBB_SPELLING(token));
    const bool lacks_f64 = reader->stream && reader->stream->device->facts.lack_of_f64;
    return ebb_fail(
        EBB_ERROR_COMPILE,
        "%sa device finds no kernel of that name at %s:%d. If a macro gives the name, declare "
        "it with EBB_KERNEL_SETTING",
        lacks_f64 ? "the device has no f64, and " : "", kernel->origin.path, kernel->origin.line);
}

ebb_status ebb_preprocess(ebb_region *region, const ebb_internal_kernel *kernel,
                          ebb_audience audience, ebb_code *code) {
    const ebb_file_set set = ebb_gather_files(region, *kernel->records);
    const ebb_record *record = record_of_kernel(&set, &kernel->origin);
    if (!record || !record->host->text)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "%s is not embedded. Put EBB_KERNEL_FILE(\"%s\"); before its kernels",
                        kernel->origin.path, ebb_last_part_of_path(kernel->origin.path));
    if (record->host->origin.maths_keeps_float != kernel->origin.maths_keeps_float)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "<tgmath.h> is included inside %s. Include it before that file",
                        kernel->origin.path);
    ebb_preprocessor reader = {region, audience.stream, .macros.region = region};
    ebb_predefine_macros(&reader.macros, audience);
    ebb_visit *root = read_roots(&reader, &set, record, kernel->name);
    if (!root)
        return explain_absence(&reader, record, kernel);

    ebb_token_list needed = {0};
    ebb_mark_needed(root);
    EBB_EACH_TOKEN (token, reader.output.span)
        if (token->visit->is_needed)
            ebb_list_add(region, &needed, *token);
    ebb_pair_brackets(needed.span);
    const ebb_host_language host = {ebb_is_macro_defined(&reader.macros, "__cplusplus"),
                                    ebb_is_macro_defined(&reader.macros, "__CHAR_UNSIGNED__")};
    *code = (ebb_code){region, kernel, needed.span, host,
                       .speaks_of_devices = reader.speaks_of_devices};
    return EBB_OK;
}
