/* The macros that are known before a kernel file is read: the language's, the standard headers',
 * and the device compilers'. */
#ifndef EBB_TEXT_PREDEFINED_H
#define EBB_TEXT_PREDEFINED_H

#include "device/stream.h"
#include "text/macros.h"

/* Whom the files are read for. */
typedef struct {
    bool is_device;
    const ebb_stream *stream; /* NULL for the host, and for a device of no particular kind. */
} ebb_audience;

void ebb_predefine_macros(ebb_macros *macros, ebb_audience audience);

/* If the name is one by which some device's compiler describes itself, makes it known and gives
 * true. */
bool ebb_learn_compilers_macro(ebb_macros *macros, const ebb_stream *stream, const ebb_token *name);

#endif
