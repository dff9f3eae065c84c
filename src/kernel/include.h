/* #include, for compilers that may read no file: embedded files are written out in its place. */
#ifndef EBB_KERNEL_INCLUDE_H
#define EBB_KERNEL_INCLUDE_H

#include "base/text.h"

#include <ebbpool/internal/launch.h>

/* Writes a file, with those of the list that it includes, and #line to keep their places. Standard
 * headers that the prelude stands in for are left out, and any other becomes an #error. */
void ebb_write_file(ebb_writer *writer, const ebb_internal_file *file,
                    const ebb_internal_file *list);

/* The same, within the embedded files through which the host reached it. They may have defined what
 * it needs. */
void ebb_write_file_in_context(ebb_writer *writer, const ebb_internal_file *file,
                               const ebb_internal_file *list);

/* Whether any of them has a #define of that name. */
bool ebb_files_define(const ebb_internal_file *list, ebb_word name);

/* The file that holds that point, or NULL if it is not embedded. */
const ebb_internal_file *ebb_file_at(const ebb_internal_origin *point,
                                     const ebb_internal_file *list);

#endif
