/* The front end for kernels that are written in C headers, which the host's compiler embedded. */
#ifndef EBB_TEXT_READER_H
#define EBB_TEXT_READER_H

#include "program/program.h"
#include "text/accesses.h"

/* Gives the code that the kernel needs, with its macros expanded, and respelled where a device
 * would read it differently. */
ebb_front_end ebb_read_kernel_files;

/* Gives an access for each of the kernel's arrays, and fails if it is a group kernel that breaks a
 * rule. If the text cannot be read exactly, for the host or for devices, it passes, and gives no
 * accesses. */
ebb_status ebb_study_kernel(const ebb_internal_kernel *kernel, bool *is_exact,
                            ebb_access accesses[]);

/* "solver.h:12", for a line of one of the kernel's files. A device knows a file only by the size of
 * its path, so there may be several, with "or" between them. */
ebb_text ebb_name_line(const ebb_internal_kernel *kernel, int path_size, int line);

#endif
