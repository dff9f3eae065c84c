/* #include, for compilers that may read no file: embedded files are written out in its place. */
#ifndef EBB_TEXT_INCLUDE_H
#define EBB_TEXT_INCLUDE_H

#include "text/files.h"

#include "backends/backend.h"

/* Marks the files that a device must read to see a kernel as the host did. They are the kernel's
 * own, the files through which the host reached it, any earlier file that defines a macro which
 * these test, and all that they include. */
void ebb_mark_needed_files(const ebb_file_set *set, const ebb_internal_record *kernel_record);

/* Writes the needed files in the host's order, respelled for the dialect, with #line to keep their
 * places. An #include that cannot be matched becomes an #error. */
void ebb_write_needed_files(ebb_writer *writer, const ebb_file_set *set,
                            const ebb_dialect *dialect);

#endif
