/* The files that a translation unit has embedded, and which of them an #include means.
 *
 * The host's compiler left a *record* (an ebb_internal_record) each time that it passed an
 * EBB_KERNEL_FILE. So a file without an include guard can have several records. */
#ifndef EBB_TEXT_FILES_H
#define EBB_TEXT_FILES_H

#include "text/tokens.h"

#include <ebbpool/internal/launch.h>

typedef struct {
    const ebb_internal_record *record; /* The first. */
    char *path;                        /* With "." and ".." resolved. */
    char *embedded_name;               /* The same, of what EBB_KERNEL_FILE was given. */
    ebb_tokens tokens;
    /* For the kernel in hand: whether a device may read the file, and if it must, the record that
     * gives its turn. */
    bool is_needed;
    const ebb_internal_record *entered_at;
} ebb_source_file;

typedef struct {
    const ebb_internal_record *records;
    ebb_source_file *files; /* In the order in which the host first read them. */
    int count;
} ebb_file_set;

#define EBB_EACH_FILE(file, set) \
    for (ebb_source_file * (file) = (set)->files; (file) < (set)->files + (set)->count; (file)++)

/* Tokenises each file. The set must be closed, even after a failure. */
ebb_status ebb_files_open(ebb_file_set *set, const ebb_internal_record *records);
void ebb_files_close(ebb_file_set *set);

/* Fails if the assembler may have embedded another file of the same name in this one's place. */
ebb_status ebb_file_check(const ebb_file_set *set, const ebb_source_file *file);

/* The record that the host made next after that order, or NULL. -1 gives the first. */
const ebb_internal_record *ebb_record_after(const ebb_internal_record *records, int order);

ebb_source_file *ebb_file_of(const ebb_file_set *set, const ebb_internal_record *record);

/* The record of the file that holds that point, or NULL if the file is not embedded. */
const ebb_internal_record *ebb_record_at(const ebb_internal_record *records,
                                         const ebb_internal_origin *point);

/* The record of the embedded file whose #include led the host to this one, or NULL. */
const ebb_internal_record *ebb_includer_of(const ebb_file_set *set,
                                           const ebb_internal_record *record);

typedef struct {
    enum {
        EBB_HEADER_EMBEDDED,
        EBB_HEADER_IN_PRELUDE, /* A standard header, or ours. */
        EBB_HEADER_MISSING,
        EBB_HEADER_AMBIGUOUS,
        EBB_HEADER_COMPUTED /* A macro gives the name. */
    } kind;
    ebb_source_file *file; /* NULL unless it is embedded. */
} ebb_header;

/* The header that the host's compiler took, given the token that follows `#include`. */
ebb_header ebb_find_header(const ebb_file_set *set, const ebb_source_file *includer,
                           const ebb_token *name);

/* The embedded file that this line includes, or NULL if it includes none. */
ebb_source_file *ebb_included_file(const ebb_file_set *set, const ebb_source_file *includer,
                                   const ebb_token *line);

const char *ebb_last_part_of_path(const char *path);

#endif
