/* The macros that are known before a kernel file is read: the language's, the standard headers',
 * and the device compilers'. */
#ifndef EBB_TEXT_PREDEFINED_H
#define EBB_TEXT_PREDEFINED_H

#include "device/stream.h"
#include "text/macros.h"

/* The stream is NULL for the host. */
void ebb_predefine_macros(ebb_macros *macros, const ebb_stream *stream);

/* If the name is one by which some device's compiler describes itself, makes it known and gives
 * true. */
bool ebb_learn_compilers_macro(ebb_macros *macros, const ebb_stream *stream, const ebb_token *name);

#endif
