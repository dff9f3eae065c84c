/* Stores that bypass the cache. An ordinary store first reads its cache line from memory, which is
 * a third of all that a large copy moves. */
#ifndef EBB_LOOPS_BYPASS_H
#define EBB_LOOPS_BYPASS_H

#include <stdbool.h>
#include <stddef.h>

#define EBB_LINE 64

/* For work that reads and writes that many bytes in all: whether its output will have left the last
 * cache by its end anyway. Always false on a processor for which we have no such stores. */
bool ebb_should_bypass_cache(size_t bytes);

/* As memcpy. Other threads may see the bytes late, until this one has finished its stores. */
void ebb_copy_past_cache(char *to, const char *from, size_t bytes);
void ebb_finish_stores_past_cache(void);

#endif
