/* Kernels as compiled for devices. Each is compiled once, and lasts until it is forgotten. */
#ifndef EBB_PROGRAM_COMPILED_H
#define EBB_PROGRAM_COMPILED_H

#include "device/stream.h"
#include "program/program.h"

/* Gives the kernel's EBB_ENTRIES functions for a stream that is reachable and not the host's. Once
 * it has done so for a device and a domain, it takes no lock and cannot fail. */
ebb_status ebb_find_functions(ebb_internal_kernel *kernel, ebb_front_end *front_end,
                              ebb_stream *stream, const ebb_function **functions);

/* The same, but NULL unless the kernel has been compiled already. */
const ebb_function *ebb_compiled_functions(const ebb_internal_kernel *kernel,
                                           const ebb_stream *stream);

/* For a kernel whose tables are about to be freed. No graph may have it. Programs that no other
 * kernel shares are unloaded when their device next compiles. */
void ebb_forget_functions(ebb_internal_kernel *kernel);

#endif
