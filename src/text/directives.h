/* Reading one root, line by line. See preprocess.h. */
#ifndef EBB_TEXT_DIRECTIVES_H
#define EBB_TEXT_DIRECTIVES_H

#include "device/stream.h"
#include "text/settings.h"

typedef struct {
    ebb_region *region;
    const ebb_stream *stream; /* NULL for the host. */
    ebb_record_range root;
    ebb_macros macros;
    ebb_token_list output;
    bool speaks_of_devices;

    ebb_token_list waiting; /* Code whose macros have yet to be expanded. */
    int nesting;            /* Of files and conditionals. */
} ebb_preprocessor;

/* Adds the code of the root's first record to the output. */
ebb_visit *ebb_read_root(ebb_preprocessor *reader);

/* Marks the visit as needed, and all that it needs. */
void ebb_mark_needed(ebb_visit *visit);

#endif
