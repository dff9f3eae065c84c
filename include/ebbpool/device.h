/* Devices, and the streams that order work on them.
 *
 * A device is named by its back end and an optional number: "cpu", "cuda", "metal", "opencl:1".
 * "gpu" counts the GPUs of the first back end that has any. Where memory is obtained, the name may
 * end in its kind: "cuda:pinned", "cuda:1:managed". Case and spaces around the parts do not matter,
 * and NULL or "" is the CPU. */
#ifndef EBBPOOL_DEVICE_H
#define EBBPOOL_DEVICE_H

#include <ebbpool/base.h>

#include <stdio.h>

/** An in-order queue on one device. Any thread may use it. */
typedef struct ebb_stream ebb_stream;

typedef enum ebb_memory {
    EBB_MEMORY_DEVICE = 0, /**< The device's own memory. */
    EBB_MEMORY_PINNED = 1, /**< Page-locked host memory that the device can reach (CUDA). */
    EBB_MEMORY_MANAGED = 2 /**< Moves on demand between host and GPUs; never prefetched (CUDA). */
} ebb_memory;

typedef enum ebb_stat {
    EBB_STAT_USED = 0,        /**< Bytes that live arrays take, with their padding. */
    EBB_STAT_PEAK = 1,        /**< The most that were ever used. */
    EBB_STAT_HELD = 2,        /**< Bytes obtained from the device, in use or idle. */
    EBB_STAT_ALLOCATIONS = 3, /**< Times that memory was obtained or committed. */
    EBB_STAT_WAITS = 4,       /**< Times that the host waited for the device. */
    EBB_STAT_LAUNCHES = 5, /**< Kernels started. Threads that launch at once may be undercounted. */
    EBB_STAT_COPIES = 6    /**< Copies, uploads and downloads that used its arrays. Likewise. */
} ebb_stat;

/** New pools and caches take theirs from the environment variable EBB_MODE. */
typedef enum ebb_mode {
    EBB_MODE_FAST = 0,
    EBB_MODE_TRACK = 1, /**< Also records element types and call sites, for the report. */
    EBB_MODE_CHECK = 2, /**< Also poisons, guards and holds back each array, to find misuse. */
    EBB_MODE_OFF = 3    /**< Records as track does, but makes one allocation per array. */
} ebb_mode;

/** Whether memory on the CPU gets huge pages, which are faster to use, but become resident whole.
 *  New pools and caches take theirs from the environment variable EBB_HUGE_PAGES. */
typedef enum ebb_huge_pages {
    EBB_HUGE_PAGES_AUTO = 0,   /**< Memory gets them once nearly all of it has been written. */
    EBB_HUGE_PAGES_ALWAYS = 1, /**< From the first touch, which also makes that touch faster. */
    EBB_HUGE_PAGES_NEVER = 2
} ebb_huge_pages;

typedef enum ebb_format {
    EBB_FORMAT_TEXT = 0,
    EBB_FORMAT_JSON = 1
} ebb_format;

#define EBB_NO_LIMIT SIZE_MAX
#define EBB_NEVER __builtin_inf()

/** Loads every driver that is installed. The CPU always counts, and is device 0. */
EBB_INTERNAL_API int ebb_device_count(void);

/** A name such as "cuda:0" that lasts for ever, or NULL if there is no such index. */
EBB_INTERNAL_API const char *ebb_device_name(int index);

/** The name of this process's share of a machine's devices: on local rank 1, "cuda" becomes
 *  "cuda:1", and "cuda:managed" becomes "cuda:1:managed". Ranks beyond the devices start again from
 *  the first. The rank is from the MPI launcher, Flux, jsrun or Slurm, and else 0. MPI need not
 * have started. The name lasts for ever. A failure gives "none", which the next call refuses with
 * the reason. */
EBB_INTERNAL_API const char *ebb_device_for_rank(const char *device);

/** Prints a line for each device, with the BLAS that it uses, and for each absent back end the
 *  reason. */
EBB_INTERNAL_API ebb_status ebb_print_devices(FILE *file);

/** This thread's stream on a device, which its local pools use. NULL on failure. If a file that
 * includes this header is built with `nvcc --default-stream per-thread`, it is that default stream.
 */
EBB_INTERNAL_API ebb_stream *ebb_local_stream(const char *device);

/** NULL on failure. */
EBB_INTERNAL_API ebb_stream *ebb_stream_create(const char *device);

/** Wraps a CUstream or cudaStream_t of the device's primary context (NULL is the default stream),
 *  an in-order cl_command_queue, or an id<MTLCommandQueue>. It must outlive the result, and what is
 *  made on that. NULL on failure. */
EBB_INTERNAL_API ebb_stream *ebb_stream_borrow(const char *device, void *native);

/** Gives up a created or borrowed stream. It ends with the last pool or array that uses it. */
EBB_INTERNAL_API ebb_status ebb_stream_destroy(ebb_stream *stream);

/** Waits for all queued work. Returns, and clears, the first failure since the last wait. One that
 *  no wait returns is printed when the stream or the process ends. */
EBB_INTERNAL_API ebb_status ebb_stream_wait(ebb_stream *stream);

/** Forgets a failure that the caller has handled, so that the next wait does not repeat it. */
EBB_INTERNAL_API void ebb_stream_clear_error(ebb_stream *stream);

/** With false, a failure that a call has returned sticks to no stream, in the whole process. For a
 *  language that raises every failure. What a device finds later still shows at a wait. */
EBB_INTERNAL_API void ebb_set_failures_stick(bool sticks);

/** Makes each of the stream and a foreign one (as for ebb_stream_borrow) wait for what the other
 *  has queued so far. The host does not wait. Call it before foreign work on our memory, and again
 *  before that memory's scope closes. */
EBB_INTERNAL_API ebb_status ebb_stream_join(ebb_stream *stream, void *native);

/** The CUstream, cl_command_queue or id<MTLCommandQueue>. NULL on the CPU. On Metal the stream then
 *  stops batching its work, so that the caller's own can go in between. */
EBB_INTERNAL_API void *ebb_stream_native(const ebb_stream *stream);

/** The device's name, as ebb_device_name gives it. */
EBB_INTERNAL_API const char *ebb_stream_device(const ebb_stream *stream);

/** Any but the used and peak bytes, over all pools, caches, owned arrays and buffers on the
 *  stream. */
EBB_INTERNAL_API uint64_t ebb_stream_stat(const ebb_stream *stream, ebb_stat stat);

/* Internals. */

EBB_INTERNAL_API void ebb_internal_use_per_thread_streams(void);

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
__attribute__((constructor(101))) static void ebb_internal_follow_default_stream(void) {
    ebb_internal_use_per_thread_streams();
}
#endif

struct ebb_internal_block;

/* The first member of every stream. */
typedef struct ebb_internal_launches {
    uint64_t count;
    bool can_be_inline; /* The device is the CPU, and no profiler is attached. */
} ebb_internal_launches;

/* A locked add would be a third of a launch on the CPU. */
EBB_INTERNAL_INLINE void ebb_internal_count_launch(ebb_internal_launches *launches) {
    __atomic_store_n(&launches->count, __atomic_load_n(&launches->count, __ATOMIC_RELAXED) + 1,
                     __ATOMIC_RELAXED);
}

/* The place of an array that has been resized: in that block, from that offset on. */
typedef struct ebb_internal_vacancy {
    const struct ebb_internal_vacancy *next;
    const struct ebb_internal_block *block;
    size_t offset;
} ebb_internal_vacancy;

/* Says whether arrays still live: each keeps the generation that it was born in. A lifetime is
 * reused but never freed or moved, so a dead array can always read it. */
typedef struct ebb_internal_lifetime {
    uint64_t generation;
    const ebb_internal_vacancy *vacancies; /* The arrays of this generation that died early. */
} ebb_internal_lifetime;

/* Generations advance in steps, and the bits below a step are flags. They are ordered so that one
 * comparison of (a lifetime's generation ^ an array's) passes any array that needs no closer look.
 * The lowest four are the library's. */
#define EBB_INTERNAL_READ_ONLY UINT64_C(16)     /* In an array's generation. */
#define EBB_INTERNAL_HAS_VACANCIES UINT64_C(32) /* In a lifetime's. */
#define EBB_INTERNAL_GENERATION_STEP UINT64_C(64)

#endif
