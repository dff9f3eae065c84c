/* #include, for compilers that may read no file: embedded files are written out in its place. */
#ifndef EBB_KERNEL_INCLUDE_H
#define EBB_KERNEL_INCLUDE_H

#include "base/text.h"

#include <ebbpool/internal/launch.h>

/* Writes a file, with those of the list that it includes, and #line to keep their places. Standard
 * headers that the prelude stands in for are left out, and any other becomes an #error. */
void ebb_write_file(ebb_writer *writer, const ebb_internal_file *file,
                    const ebb_internal_file *list);

/* The outermost embedded file that the host had open at that point, through embedded files alone.
 * NULL if the point's own file is not embedded. */
const ebb_internal_file *ebb_outermost_file(const ebb_internal_origin *point,
                                            const ebb_internal_file *list);

#endif
