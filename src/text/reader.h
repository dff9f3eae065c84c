/* The front end for kernels that are written in C headers, which the host's compiler embedded. */
#ifndef EBB_TEXT_READER_H
#define EBB_TEXT_READER_H

#include "program/program.h"

/* Joins the files that the kernel needs, and respells what a device would read differently. */
ebb_front_end ebb_read_kernel_files;

/* "solver.h:12", for a line of one of the kernel's files. A device knows a file only by the size of
 * its path, so there may be several, with "or" between them. */
ebb_text ebb_name_line(const ebb_internal_kernel *kernel, int path_size, int line);

#endif
