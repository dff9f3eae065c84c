#ifndef EBB_PROGRAM_SOURCE_H
#define EBB_PROGRAM_SOURCE_H

#include "program/program.h"

/* All that a device's compiler reads for a kernel: the dialect, the prelude, the front end's text
 * and the entries. The caller frees it. */
ebb_status ebb_program_source(const ebb_internal_kernel *kernel, ebb_front_end *front_end,
                              const ebb_stream *stream, char **source);

#endif
