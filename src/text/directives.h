/* Reading one root, line by line. See preprocess.h. */
#ifndef EBB_TEXT_DIRECTIVES_H
#define EBB_TEXT_DIRECTIVES_H

#include "text/place.h"

/* Adds the code of the root's first record to the output. */
ebb_visit *ebb_read_root(ebb_preprocessor *reader);

/* Marks the visit as needed, and all that it needs. */
void ebb_mark_needed(ebb_visit *visit);

#endif
