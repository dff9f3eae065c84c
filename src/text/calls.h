/* Makes a device's calls of the C library do what the host's do: the maths, and printf. */
#ifndef EBB_TEXT_CALLS_H
#define EBB_TEXT_CALLS_H

#include "device/device.h"
#include "text/outline.h"

/* Respells the call that a token may start, or turns the token into a refusal. */
void ebb_respell_call(const ebb_outline *outline, const ebb_part *part, ebb_token *name,
                      const ebb_device *device);

/* Such as `exp` or `expf`. */
bool ebb_names_maths(const ebb_token *name);

#endif
