/* The files that a translation unit has embedded, and the records that the host's compiler left in
 * them. A file is known by its __FILE__. One without an include guard can have several records. */
#ifndef EBB_TEXT_FILES_H
#define EBB_TEXT_FILES_H

#include "text/tokens.h"

#include <ebbpool/internal/records.h>

typedef struct ebb_source_file {
    struct ebb_source_file *next;
    const ebb_internal_record *record; /* The first. */
    const char *path;                  /* Tidy, as is the next. */
    const char *embedded_name;
    int host_passes; /* How often the host's compiler passed its EBB_KERNEL_FILE. */

    /* For the preprocessor. */
    bool was_opened;
    int own_passes;
    ebb_span tokens;
    struct ebb_declared_setting *settings;
    const char *doubt; /* From ebb_doubt_embedding. */
    /* No guard can be trusted in a doubtful branch, so such a branch reads a file once. */
    const ebb_token *doubted_under;
    ebb_visit *only_visit; /* After #pragma once. */
} ebb_source_file;

typedef struct {
    const ebb_internal_record *host;
    ebb_source_file *file;           /* NULL for a setting in a file that is not embedded. */
    const ebb_source_file *includer; /* The file of the last record one level further out. */
    int pass;                        /* How many records of its file come before a file's record. */

    /* For a setting that has several values. */
    bool is_matched;
    bool is_relied_on;
} ebb_record;

typedef struct {
    ebb_region *region;
    ebb_source_file *files;
    ebb_name_table by_path;
    ebb_record *records; /* In the order in which the host's compiler made them. */
    ebb_record *end;
} ebb_file_set;

#define EBB_EACH_FILE(file, set) \
    for (ebb_source_file * (file) = (set)->files; (file); (file) = (file)->next)

ebb_file_set ebb_gather_files(ebb_region *region, const ebb_internal_record *records);

/* NULL if no file with that path is embedded. */
ebb_source_file *ebb_file_at(const ebb_file_set *set, const char *path);

/* The file is scanned the first time. */
ebb_span ebb_tokens_of(const ebb_file_set *set, ebb_source_file *file);

/* False only if the file can be read, and holds something else. */
bool ebb_file_has_text(const char *path, const char *text);

/* Why the assembler may have embedded another file in this one's place, or NULL. The file's tokens
 * must be there. */
const char *ebb_doubt_embedding(const ebb_file_set *set, const ebb_source_file *file);

#endif
