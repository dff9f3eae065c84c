#include "text/include.h"

#include "os/loader.h"
#include "text/paths.h"
#include "text/scan.h"

#include <string.h>

/* Those whose names a device's prelude supplies, as far as a kernel can use them. */
static bool is_in_prelude(const char *name) {
    const ebb_token header = {.kind = EBB_TOKEN_NAME, .text = ebb_word_of(name)};
    return ebb_token_is_among(
        &header, "ebbpool.h ebbpool/kernel.h ebbpool/maths.h ebbpool/philox.h ebbpool/random.h "
                 "ebbpool/random_state.h assert.h float.h inttypes.h limits.h math.h stdbool.h "
                 "stddef.h stdint.h stdio.h stdlib.h cassert cfloat cinttypes climits cmath "
                 "cstddef cstdint cstdio cstdlib");
}

typedef struct {
    const ebb_file_set *set;
    const ebb_source_file *includer;
    const char *name;
    const char *tidy_name;
    const char *beside; /* The path that the name has in the includer's folder. "" for a <name>. */
} inclusion;

static inclusion inclusion_of(const ebb_file_set *set, const ebb_source_file *includer,
                              const ebb_token *token) {
    const int length = token->text.length > 2 ? token->text.length - 2 : 0;
    const char *name = ebb_region_format(set->region, "%.*s", length, token->text.start + 1);
    const bool looks_beside = *token->text.start == '"' || ebb_path_root_length(name);
    return (inclusion){set, includer, name, ebb_tidy_path(set->region, name),
                       looks_beside ? ebb_path_beside(set->region, includer->path, name) : ""};
}

/* Whether some #include of the includer finds the file beside it, and so accounts for its
 * record. */
static bool is_included_beside(const inclusion *wanted, const ebb_source_file *file) {
    const ebb_span tokens = wanted->includer->tokens;
    for (const ebb_token *line = tokens.first; line < tokens.end; line = ebb_next_line(line))
        if (ebb_starts_directive(line, "include") && line[2].kind == EBB_TOKEN_HEADER &&
            strcmp(inclusion_of(wanted->set, wanted->includer, &line[2]).beside, file->path) == 0)
            return true;
    return false;
}

typedef bool test(const inclusion *wanted, const ebb_record *record);

/* A compiler's path for a file is a folder of its include path, and then the name as it stood. */
static bool was_entered_by_name(const inclusion *wanted, const ebb_record *record) {
    return record->includer == wanted->includer &&
           ebb_path_ends_in(record->host->origin.path, wanted->name) &&
           !is_included_beside(wanted, record->file);
}

/* The assembler searched the same include path for that name. */
static bool is_embedded_by_name(const inclusion *wanted, const ebb_record *record) {
    return strcmp(record->file->embedded_name, wanted->tidy_name) == 0;
}

static bool was_entered_and_embedded_by_name(const inclusion *wanted, const ebb_record *record) {
    return is_embedded_by_name(wanted, record) && was_entered_by_name(wanted, record);
}

/* A bare name, such as "config.h", says too little. */
static bool has_folder_and_name(const inclusion *wanted, const ebb_record *record) {
    const char *path = record->file->path;
    return (strchr(wanted->tidy_name, '/') && ebb_path_ends_in(path, wanted->tidy_name)) ||
           (*wanted->beside && ebb_may_be_one_path(path, wanted->beside));
}

static ebb_header only_file_that(test *passes, const inclusion *wanted, ebb_header_kind kind) {
    ebb_header found = {EBB_HEADER_MISSING, NULL};
    for (const ebb_record *record = wanted->set->records; record < wanted->set->end; record++) {
        if (!record->host->name || !passes(wanted, record))
            continue;
        if (!found.file)
            found = (ebb_header){kind, record->file};
        else if (!ebb_may_be_one_path(found.file->path, record->file->path))
            return (ebb_header){EBB_HEADER_AMBIGUOUS, NULL};
    }
    return found;
}

static ebb_header search_include_path(const inclusion *wanted) {
    ebb_header found =
        only_file_that(was_entered_and_embedded_by_name, wanted, EBB_HEADER_EMBEDDED);
    if (found.kind == EBB_HEADER_MISSING)
        found = only_file_that(was_entered_by_name, wanted, EBB_HEADER_EMBEDDED);
    if (found.kind == EBB_HEADER_MISSING)
        found = only_file_that(is_embedded_by_name, wanted, EBB_HEADER_READ_BEFORE);
    if (found.kind == EBB_HEADER_MISSING && is_in_prelude(wanted->name))
        found.kind = EBB_HEADER_IN_PRELUDE;
    if (found.kind == EBB_HEADER_MISSING)
        found = only_file_that(has_folder_and_name, wanted, EBB_HEADER_READ_BEFORE);
    return found;
}

/* A file that is beside the includer comes first, and leaves no trace if it is not embedded. */
static bool is_hidden_by_source(const inclusion *wanted, const ebb_source_file *found) {
    return *wanted->beside && ebb_file_predates_code(wanted->beside, wanted->includer->record) &&
           !(found && ebb_file_has_text(wanted->beside, found->record->text));
}

ebb_header ebb_find_header(const ebb_file_set *set, const ebb_source_file *includer,
                           const ebb_token *name) {
    if (ebb_token_is(name, "__FILE__"))
        return (ebb_header){EBB_HEADER_EMBEDDED, ebb_file_at(set, includer->path)};
    if (name->kind != EBB_TOKEN_HEADER)
        return (ebb_header){EBB_HEADER_COMPUTED, NULL};
    const inclusion wanted = inclusion_of(set, includer, name);
    ebb_source_file *beside = ebb_file_at(set, wanted.beside);
    if (beside)
        return (ebb_header){EBB_HEADER_EMBEDDED, beside};
    const ebb_header found = search_include_path(&wanted);
    const bool is_ours = strncmp(wanted.name, "ebbpool", strlen("ebbpool")) == 0 && !found.file;
    return !is_ours && is_hidden_by_source(&wanted, found.file)
               ? (ebb_header){EBB_HEADER_MISSING, NULL}
               : found;
}
