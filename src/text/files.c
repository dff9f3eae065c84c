#include "text/files.h"

#include "base/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PRELUDE_HEADERS                                                                 \
    "ebbpool.h ebbpool/kernel.h float.h inttypes.h limits.h math.h stdbool.h stddef.h " \
    "stdint.h stdio.h stdlib.h"

typedef struct {
    char chars[PATH_MAX];
} path_text;

const char *ebb_last_part_of_path(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Resolves ".", ".." and doubled slashes. Only a relative path can keep "..", at its start. */
static path_text tidied(const char *path) {
    path_text tidy = {""};
    size_t root = *path == '/';
    size_t length = root;
    int named_parts = 0;
    tidy.chars[0] = '/';
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        bool is_up = size == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && named_parts > 0) {
            while (length > root && tidy.chars[--length] != '/')
                continue;
            named_parts--;
        } else if (size > (*path == '.') && length + size + 1 < sizeof tidy.chars) {
            if (length > root)
                tidy.chars[length++] = '/';
            memcpy(tidy.chars + length, path, size);
            length += size;
            named_parts += !is_up;
        }
    }
    tidy.chars[length] = '\0';
    return tidy;
}

/* Whether the last parts of a path are those of another. */
static bool path_ends_in(const char *path, const char *end) {
    size_t length = strlen(path);
    size_t end_length = strlen(end);
    return length >= end_length && strcmp(path + length - end_length, end) == 0 &&
           (length == end_length || path[length - end_length - 1] == '/');
}

static const char *without_leading_dots(const char *path) {
    while (strncmp(path, "../", 3) == 0)
        path += 3;
    return path;
}

/* The working directory of the host's compiler is unknown, so this cannot be certain. */
static bool may_be_one_file(const char *path, const char *other) {
    if ((*path == '/') == (*other == '/'))
        return strcmp(path, other) == 0;
    return *path == '/' ? path_ends_in(path, without_leading_dots(other))
                        : path_ends_in(other, without_leading_dots(path));
}

static ebb_source_file *file_with_path(const ebb_file_set *set, const char *path) {
    EBB_EACH_FILE (file, set)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

ebb_source_file *ebb_file_of(const ebb_file_set *set, const ebb_internal_record *record) {
    return file_with_path(set, tidied(record->origin.path).chars);
}

static char *copy_tidied(const char *path) {
    const path_text tidy = tidied(path);
    size_t size = strlen(tidy.chars) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, tidy.chars, size) : NULL;
}

static ebb_status add_file(ebb_file_set *set, const ebb_internal_record *record) {
    if (ebb_file_of(set, record))
        return EBB_OK;
    ebb_source_file *file = &set->files[set->count++];
    *file = (ebb_source_file){.record = record, .path = copy_tidied(record->origin.path)};
    file->embedded_name = file->path ? copy_tidied(record->name) : NULL;
    return file->embedded_name ? ebb_tokenise(record->text, &file->tokens) : ebb_fail_host_memory();
}

/* The list is in the order in which constructors ran, which need not be that of the source. */
const ebb_internal_record *ebb_record_after(const ebb_internal_record *records, int order) {
    const ebb_internal_record *next = NULL;
    for (const ebb_internal_record *record = records; record; record = record->next)
        if (record->origin.order > order && (!next || record->origin.order < next->origin.order))
            next = record;
    return next;
}

ebb_status ebb_files_open(ebb_file_set *set, const ebb_internal_record *records) {
    size_t count = 1;
    for (const ebb_internal_record *record = records; record; record = record->next)
        count++;
    *set = (ebb_file_set){.records = records, .files = calloc(count, sizeof *set->files)};
    if (!set->files)
        return ebb_fail_host_memory();
    for (const ebb_internal_record *record = ebb_record_after(records, -1); record;
         record = ebb_record_after(records, record->origin.order))
        EBB_TRY(add_file(set, record));
    return EBB_OK;
}

void ebb_files_close(ebb_file_set *set) {
    for (int i = 0; i < set->count; i++) {
        free(set->files[i].path);
        free(set->files[i].embedded_name);
        free(set->files[i].tokens.memory);
    }
    free(set->files);
}

/* The text between the quotes or the angle brackets. */
static path_text quoted_text(const ebb_token *token) {
    path_text text;
    int length = token->text.length >= 2 ? token->text.length - 2 : 0;
    snprintf(text.chars, sizeof text.chars, "%.*s", length, token->text.start + 1);
    return text;
}

/* Whether the text can be of the file that the record was made in: the record's line names it. */
static bool text_agrees_with_record(const ebb_source_file *file) {
    for (const ebb_token *token = file->tokens.first; token->kind != EBB_TOKEN_NONE; token++) {
        if (ebb_starts_directive(token, "line"))
            return true;
        if (abs(token->line - file->record->origin.line) > 1)
            continue;
        bool is_named_by_macro =
            ebb_token_is(token, "__FILE__") || (ebb_token_is(token, "EBB_KERNEL_FILE") &&
                                                ebb_token_after(&token[1])->kind == EBB_TOKEN_NAME);
        if (is_named_by_macro || (token->kind == EBB_TOKEN_STRING &&
                                  path_ends_in(file->record->name, quoted_text(token).chars)))
            return true;
    }
    return false;
}

ebb_status ebb_file_check(const ebb_file_set *set, const ebb_source_file *file) {
    const ebb_internal_origin *origin = &file->record->origin;
    if (strcmp(ebb_last_part_of_path(file->embedded_name), ebb_last_part_of_path(file->path)) != 0)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "at %s:%d, EBB_KERNEL_FILE names %s. It must name the file that it is in",
                        origin->path, origin->line, file->record->name);
    bool is_doubtful = !text_agrees_with_record(file);
    EBB_EACH_FILE (other, set)
        is_doubtful |= strcmp(other->embedded_name, file->embedded_name) == 0 &&
                       !may_be_one_file(other->path, file->path);
    if (is_doubtful)
        return ebb_fail(EBB_ERROR_COMPILE,
                        "at %s:%d, EBB_KERNEL_FILE names %s, which is also another file's name. "
                        "Put the file's folder before it",
                        origin->path, origin->line, file->record->name);
    return EBB_OK;
}

const ebb_internal_record *ebb_record_at(const ebb_internal_record *records,
                                         const ebb_internal_origin *point) {
    const ebb_internal_record *latest = NULL;
    for (const ebb_internal_record *record = records; record; record = record->next)
        if (record->origin.order < point->order &&
            (!latest || record->origin.order > latest->origin.order) &&
            strcmp(tidied(record->origin.path).chars, tidied(point->path).chars) == 0)
            latest = record;
    return latest;
}

/* The last record before this one that is one level further out. It is the includer's, unless the
 * includer is not embedded. */
static const ebb_internal_record *enclosing_record(const ebb_file_set *set,
                                                   const ebb_internal_record *inner) {
    const ebb_internal_record *latest = NULL;
    for (const ebb_internal_record *record = set->records; record; record = record->next)
        if (record->origin.include_level == inner->origin.include_level - 1 &&
            record->origin.order < inner->origin.order &&
            (!latest || record->origin.order > latest->origin.order))
            latest = record;
    return latest;
}

const ebb_internal_record *ebb_includer_of(const ebb_file_set *set,
                                           const ebb_internal_record *record) {
    const ebb_internal_record *enclosing = enclosing_record(set, record);
    const ebb_source_file *outer = enclosing ? ebb_file_of(set, enclosing) : NULL;
    const ebb_source_file *inner = ebb_file_of(set, record);
    if (!outer)
        return NULL;
    for (const ebb_token *line = outer->tokens.first; line->kind != EBB_TOKEN_NONE;
         line = ebb_next_line(line))
        if (ebb_included_file(set, outer, line) == inner)
            return enclosing;
    return NULL;
}

/* The include path of the host's compiler is unknown. These are the signs that an #include found a
 * file on it, from the weakest to the strongest. */
enum {
    PATH_FITS = 1,
    ENTERED_FROM_INCLUDER = 2,
    EMBEDDED_BY_THAT_NAME = 4 /* The assembler searches the same path. */
};

typedef struct {
    const ebb_source_file *includer;
    path_text name;
    path_text beside; /* The path that the name has in the includer's folder. "" for a <name>. */
} inclusion;

static int evidence_for(const ebb_file_set *set, const ebb_source_file *file,
                        const inclusion *wanted) {
    const path_text name = tidied(wanted->name.chars);
    bool fits = path_ends_in(file->path, name.chars) ||
                (*wanted->beside.chars && may_be_one_file(file->path, wanted->beside.chars));
    int signs = fits ? PATH_FITS : 0;
    for (const ebb_internal_record *record = set->records; record; record = record->next) {
        if (!path_ends_in(record->origin.path, wanted->name.chars) ||
            ebb_file_of(set, record) != file)
            continue;
        const ebb_internal_record *enclosing = enclosing_record(set, record);
        signs |= PATH_FITS;
        if (enclosing && ebb_file_of(set, enclosing) == wanted->includer)
            signs |= ENTERED_FROM_INCLUDER;
    }
    if (signs && strcmp(file->embedded_name, name.chars) == 0)
        signs |= EMBEDDED_BY_THAT_NAME;
    return signs;
}

static bool is_in_prelude(const char *name) {
    return ebb_token_is_among(&(ebb_token){.text = {name, (int)strlen(name)}}, PRELUDE_HEADERS);
}

static ebb_header search_include_path(const ebb_file_set *set, const inclusion *wanted) {
    bool is_standard = is_in_prelude(wanted->name.chars);
    ebb_header found = {is_standard ? EBB_HEADER_IN_PRELUDE : EBB_HEADER_MISSING, NULL};
    int best = is_standard ? EMBEDDED_BY_THAT_NAME : 0;
    EBB_EACH_FILE (file, set) {
        int signs = evidence_for(set, file, wanted);
        if (signs > best)
            found = (ebb_header){EBB_HEADER_EMBEDDED, file};
        else if (signs == best && found.file && !may_be_one_file(found.file->path, file->path))
            found = (ebb_header){EBB_HEADER_AMBIGUOUS, NULL};
        best = signs > best ? signs : best;
    }
    return found;
}

ebb_header ebb_find_header(const ebb_file_set *set, const ebb_source_file *includer,
                           const ebb_token *name) {
    if (ebb_token_is(name, "__FILE__"))
        return (ebb_header){EBB_HEADER_EMBEDDED, file_with_path(set, includer->path)};
    if (name->kind != EBB_TOKEN_HEADER)
        return (ebb_header){EBB_HEADER_COMPUTED, NULL};
    inclusion wanted = {.includer = includer, .name = quoted_text(name)};
    if (*name->text.start == '"') {
        bool is_absolute = *wanted.name.chars == '/';
        int folder =
            is_absolute ? 0 : (int)(ebb_last_part_of_path(includer->path) - includer->path);
        char joined[2 * PATH_MAX];
        snprintf(joined, sizeof joined, "%.*s%s", folder, includer->path, wanted.name.chars);
        wanted.beside = tidied(joined);
    }
    ebb_source_file *beside = file_with_path(set, wanted.beside.chars);
    return beside ? (ebb_header){EBB_HEADER_EMBEDDED, beside} : search_include_path(set, &wanted);
}

ebb_source_file *ebb_included_file(const ebb_file_set *set, const ebb_source_file *includer,
                                   const ebb_token *line) {
    if (!ebb_starts_directive(line, "include"))
        return NULL;
    return ebb_find_header(set, includer, &line[2]).file;
}
