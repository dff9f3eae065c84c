/* Which file the host's compiler took for an #include. Its include path is unknown, so the answer
 * comes from the records that it left. */
#ifndef EBB_TEXT_INCLUDE_H
#define EBB_TEXT_INCLUDE_H

#include "text/files.h"

typedef enum {
    EBB_HEADER_EMBEDDED,
    EBB_HEADER_READ_BEFORE, /* The host left no record, so it was this file only if a guard hid
                               it. */
    EBB_HEADER_IN_PRELUDE,  /* A standard header, or ours. */
    EBB_HEADER_MISSING,
    EBB_HEADER_AMBIGUOUS,
    EBB_HEADER_COMPUTED /* A macro gives the name. */
} ebb_header_kind;

typedef struct {
    ebb_header_kind kind;
    ebb_source_file *file; /* For the first two kinds. */
} ebb_header;

/* Given the token that follows `#include`. */
ebb_header ebb_find_header(const ebb_file_set *set, const ebb_source_file *includer,
                           const ebb_token *name);

#endif
