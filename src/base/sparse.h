/* Clearing and copying private memory of the host, so that a *sparse* array, most of whose pages
 * the program never writes, does not become resident. The ranges may have any start and size. */
#ifndef EBB_BASE_SPARSE_H
#define EBB_BASE_SPARSE_H

#include "os/pages.h"

/* From this size on an array is *vast*. glibc maps each one afresh, so programs expect a sparse one
 * to stay cheap whatever lay there before. */
#define EBB_VAST (32 * EBB_MIB)

/* From this size on, glibc starts out by giving an allocation its own mapping, outside its heap. */
#define EBB_LEAST_MAPPED_ALONE (128 * EBB_KIB)

bool ebb_is_mostly_resident(const char *start, size_t size);

/* As memset to 0, but pages that the program is unlikely to write go back to the system or stay
 * there. `may_read` is false for memory from malloc, whose stale bytes a memory checker would not
 * let this read. */
void *ebb_sparse_clear(void *start, size_t size, bool may_read);

/* Makes a range zero, and leaves each page as resident as it was, so that a repeated program has no
 * page faults. `write_zeros` is called for the parts that must be written. A range that is not
 * vast, and whose last user seems to have written most of it, is written whole. */
void ebb_sparse_clear_resident(char *start, size_t size, ebb_pages_visitor *write_zeros,
                               void *context);

/* As memcpy, for a source that is about to be freed. Zeros are not written over zeros. Where the
 * copy makes pages resident, it gives the source's back, so that the process never holds both. */
void ebb_sparse_transfer(char *to, char *from, size_t size);

/* Pages are *scattered* if they are resident, and most of those in their huge page are not. */
size_t ebb_sparse_scattered_bytes(char *start, size_t size);

/* For memory whose contents do not matter. */
void ebb_sparse_drop_scattered(char *start, size_t size);

#endif
