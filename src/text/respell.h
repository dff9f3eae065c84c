/* Common C that some device reads differently from the host, or not at all. */
#ifndef EBB_TEXT_RESPELL_H
#define EBB_TEXT_RESPELL_H

#include "text/outline.h"

/* Respells each token that needs it, and turns one that no spelling can mend into a refusal. */
void ebb_respell(const ebb_outline *outline, const ebb_device *device);

#endif
