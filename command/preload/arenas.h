/* The calls of glibc that lock other threads' arenas. A signal handler may have interrupted the
 * holder of such a lock, and be waiting for this thread. So beside other threads these calls are
 * made by a brief thread, and the caller waits for it only as for a stuck lock (see os/patience.h).
 */
#ifndef EBB_PRELOAD_ARENAS_H
#define EBB_PRELOAD_ARENAS_H

#include <stddef.h>

/* These do nothing if no thread can be started, or while the same call is stuck. */
void trim_every_arena(void);
void set_glibcs_trim_threshold(size_t bytes);

#endif
