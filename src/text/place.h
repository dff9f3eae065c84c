/* How far the preprocessor has come, in a root and in one of its files. */
#ifndef EBB_TEXT_PLACE_H
#define EBB_TEXT_PLACE_H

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

/* A file that is being read. */
typedef struct {
    ebb_preprocessor *reader;
    ebb_source_file *file;
    ebb_visit *visit;
    int shift; /* What the file's own #line directives add to the numbers of its lines. */
    /* In a branch that the host may not have taken: the refusal for any code in it, and the name
     * that its condition could not be worked out without. */
    const ebb_token *doubt;
    const ebb_token *unknown;
} ebb_text_place;

/* A token of the file, as this visit reads it. */
static inline ebb_token ebb_placed(const ebb_text_place *in, const ebb_token *token) {
    ebb_token copy = *token;
    copy.visit = in->visit;
    copy.line += in->shift;
    return copy;
}

#endif
