/* Pools: where scopes get their memory.
 *
 * A pool is a stack of bytes on one stream, shared by all element types, and used by one thread at
 * a time. Its twin is a second stack that shares its stream, settings and statistics: the calls
 * here act on both, whichever they are given. */
#ifndef EBBPOOL_POOL_H
#define EBBPOOL_POOL_H

#include <ebbpool/device.h>

typedef struct ebb_pool ebb_pool;

/** This thread's pool on a device, made on first use and freed when the thread exits. No other
 *  thread may open, use or close its scopes. NULL on failure. */
EBB_INTERNAL_API ebb_pool *ebb_local_pool(const char *device);

/** A pool with a stream of its own, which may move between threads. NULL on failure. */
EBB_INTERNAL_API ebb_pool *ebb_pool_create(const char *device);

/** The same, on a given stream. */
EBB_INTERNAL_API ebb_pool *ebb_pool_create_on(ebb_stream *stream, ebb_memory memory);

/** Frees a created pool, after waiting for work that uses its memory. Fails, and frees nothing, if
 *  a scope is open. NULL is ignored. */
EBB_INTERNAL_API ebb_status ebb_pool_destroy(ebb_pool *pool);

/** The pool's other stack, made on first use. The twin of the twin is the pool. */
EBB_INTERNAL_API ebb_pool *ebb_pool_twin(ebb_pool *pool);

EBB_INTERNAL_API ebb_stream *ebb_pool_stream(const ebb_pool *pool);

/** Obtains memory now, so that this stack can grow by that many bytes without allocating. Padding
 *  counts, so the exact figure is EBB_STAT_PEAK of an earlier run. */
EBB_INTERNAL_API ebb_status ebb_pool_reserve(ebb_pool *pool, size_t bytes);

/** Gives idle memory back to the device. Live arrays stay where they are. CUDA waits for queued
 *  work that still uses that memory, and other devices free it when that is done. Fails on a frozen
 *  pool. In mode check, it also returns any damage that it finds, as do ebb_pool_reset and
 *  ebb_pool_destroy. */
EBB_INTERNAL_API ebb_status ebb_pool_trim(ebb_pool *pool);

/** Caps the bytes held, and trims if more are. Fails if that is not enough. */
EBB_INTERNAL_API ebb_status ebb_pool_set_limit(ebb_pool *pool, size_t bytes);

/** Memory unused for this long is given back, even if no call comes. The default is 2, or the
 *  environment variable EBB_IDLE_SECONDS. EBB_NEVER keeps it, even when other allocators grow. */
EBB_INTERNAL_API ebb_status ebb_pool_set_idle_seconds(ebb_pool *pool, double seconds);

/** Caps the memory that is kept while no scope is open. More is given back as the outermost scope
 *  closes. The default is EBB_NO_LIMIT, or the environment variable EBB_IDLE_BYTES. */
EBB_INTERNAL_API ebb_status ebb_pool_set_idle_bytes(ebb_pool *pool, size_t bytes);

/** Fails while the pool holds memory. It has no effect on other devices than the CPU. */
EBB_INTERNAL_API ebb_status ebb_pool_set_huge_pages(ebb_pool *pool, ebb_huge_pages choice);

/** Until it is thawed, the pool neither obtains nor gives back memory, so addresses stay valid.
 *  The one exception is memory in place of some that a CUDA graph keeps. Freezing first obtains
 *  again what was given back as idle, lately or since the pool was last used. */
EBB_INTERNAL_API ebb_status ebb_pool_freeze(ebb_pool *pool);
EBB_INTERNAL_API ebb_status ebb_pool_thaw(ebb_pool *pool);

/** Closes every open scope, and starts the peak and the tracked figures afresh. Keeps the memory,
 *  the settings, and the counts of allocations and waits. */
EBB_INTERNAL_API ebb_status ebb_pool_reset(ebb_pool *pool);

/** Setting the mode fails while a scope is open. */
EBB_INTERNAL_API ebb_status ebb_pool_set_mode(ebb_pool *pool, ebb_mode mode);
EBB_INTERNAL_API ebb_mode ebb_pool_mode(const ebb_pool *pool);

/** The peak is the sum of the two stacks' peaks. Waits, launches and copies are the stream's. */
EBB_INTERNAL_API uint64_t ebb_pool_stat(const ebb_pool *pool, ebb_stat stat);

/** Prints a line for each live array, newest first, with its type, dims and call site. Fails in
 *  mode fast, which records none. */
EBB_INTERNAL_API ebb_status ebb_pool_print_arrays(const ebb_pool *pool, FILE *file);

/** Prints the statistics, and what was tracked. With the environment variable EBB_REPORT set to 1
 *  or json, every pool's report goes to stderr at exit. */
EBB_INTERNAL_API ebb_status ebb_pool_report(const ebb_pool *pool, ebb_format format, FILE *file);

#endif
