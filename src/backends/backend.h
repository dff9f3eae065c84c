/* The contract between the library and a back end. Back ends are built into the library, so this
 * header is not installed, and may change.
 *
 * A back end knows nothing of scopes or arrays. Any thread may call it, and each call leaves the
 * thread's current device as it found it. A call that fails has changed nothing, and has said why
 * with ebb_fail. The library never passes a size of 0, and makes no call in a forked child or once
 * the process has begun to exit, except to a back end with EBB_TRAIT_HOST. */
#ifndef EBB_BACKENDS_BACKEND_H
#define EBB_BACKENDS_BACKEND_H

#include "base/text.h"

#include <ebbpool/device.h>

enum {
    /** The device is the host. Its calls finish before they return, so it has no events. */
    EBB_TRAIT_HOST = 1 << 0,
    /** A block's handle is its address on the device. */
    EBB_TRAIT_ADDRESSES = 1 << 1,
    /** A block may be released while queued work still uses it. */
    EBB_TRAIT_DEFERS_RELEASE = 1 << 2,
    /** A transfer within one block needs the same pitch on both sides. */
    EBB_TRAIT_ONE_PITCH_PER_BLOCK = 1 << 3,
    /** The host can address every block. No transfer then has plain host memory on either side. */
    EBB_TRAIT_SHARES_MEMORY = 1 << 4
};

#define EBB_MAX_PATTERN 16

typedef struct ebb_device_facts {
    char model[128];
    size_t memory_bytes;
    size_t largest_block; /**< Of EBB_MEMORY_DEVICE. */
    size_t alignment;     /**< Of every block, and so of every array. A power of two. */
    unsigned memories;    /**< Bit m is set if the device offers the ebb_memory m. */
    bool is_gpu;
    bool managed_needs_idle; /**< The host may touch managed memory only while no kernel runs. */
    const char *lack_of_f64; /**< Says that the device has no f64. NULL if it has. */

    /* What `fill` and `copy` do as well as a kernel would, for contiguous memory. */
    size_t widest_fill;       /**< The longest pattern that is one call of the driver. */
    size_t most_driver_bytes; /**< Beyond this, a kernel is faster. 0 if it never is. */

    /** A product of fewer multiplications is as fast without the vendor's BLAS. SIZE_MAX if all
     * are. */
    size_t least_vendor_product;

    /* For kernels. Triples are x, y and z. */
    size_t max_group_items;
    size_t max_group[3]; /**< In items. */
    size_t shared_bytes; /**< For one group. */

    /* The same, on devices other than the host. */
    size_t argument_bytes;  /**< The most, over the block and 8 for each buffer. */
    size_t max_buffers;     /**< 0 if only those bytes limit them. */
    size_t group_items;     /**< The size of group that it does best with. A power of two. */
    size_t max_groups[3];   /**< In one launch. */
    bool loops_over_points; /**< It does best if a group is one item, which takes many points. */
} ebb_device_facts;

/** The back end's view of a stream. */
typedef struct ebb_queue {
    int device;
    bool borrowed;
    void *native;
    /** Queues of one back end and one domain can use each other's blocks and events. */
    void *domain;
    void *state; /**< The back end's own. */
} ebb_queue;

typedef struct ebb_internal_block {
    ebb_stream *stream; /**< First, where the inline path looks for it. */
    ebb_memory memory;
    int device; /**< The number of its stream's device. */
    void *handle;
    char *host;  /**< NULL if the host cannot address the block. */
    size_t size; /**< Usable bytes. */
    size_t span; /**< The bytes from its start in which it may map pages. 0 if it has no pages. */
} ebb_block;

/** One side of a transfer: a place in a block, or plain host memory if the block is NULL. */
typedef struct ebb_endpoint {
    const ebb_block *block;
    char *host;
    size_t offset;
    size_t pitch; /**< From one row to the next; at least the width. */
} ebb_endpoint;

/** Rows of bytes. The two sides do not overlap, and at most one is plain host memory, unless the
 *  device is the host. Host memory stays untouched until the queue has done the transfer. */
typedef struct ebb_transfer {
    ebb_endpoint to;
    ebb_endpoint from;
    size_t width;
    size_t rows;
} ebb_transfer;

/** How a device's compiler spells the kernel language. */
typedef struct ebb_dialect {
    /** Writes what defines EBB_CONSTANT, EBB_LOCAL if needed, and ebb_internal_barrier(). The maths
     *  must take arguments that are all floats or all doubles.
     *
     *  It also defines these, each after EBB_INTERNAL_:
     *
     *    HAS_INTEGER_TYPES       if int8_t and its like exist already
     *    LACKS_F_NAMES           if sinf and its like are to be made from sin
     *    HAS_ADDRESS_SPACES      if pointers to device and to shared memory differ in type
     *    GLOBAL, SHARED          qualify those two kinds of pointer
     *    SHARED_STORAGE          declares a variable in shared memory
     *    OVERLOADED              lets functions have one name
     *    MAGNITUDE(integer)      if a comparison and a negation will not do
     *    TYPEOF(pointer)
     *    LITERAL(type)           stands before the braces of a compound literal
     *    GROUP_SIZE(x, y, z)     the attribute of an entry whose groups all have that shape
     *    BLOCK(type, name)       an entry's first parameter
     *    BUFFER(name, number)    each of its others: a block of memory, as a pointer to char
     *    POSITION(axis, number)  the item's place in the launch, for (x, 0), (y, 1) or (z, 2)
     *    GROUP(axis, number)     its group's place in the launch
     *    ITEM(axis, number)      its place in its group
     *    IS_WHOLE(number, end)   true only if the item's whole group lies before that place
     *    GROUPS(number)          the launch's count of groups, if a device `loops_over_points`
     *    ATOMIC_LOAD(space, bits, word), and ATOMIC_ADD, ATOMIC_EXCHANGE and ATOMIC_SWAP, which
     *                            take operands after those and give the old word. A device that
     *                            lacks them for 64 bits calls ebb_internal_no_64_bit_atomics(). */
    void (*write)(ebb_writer *writer);
    /** Stands before an entry's name, with EBB_INTERNAL_ENTRY_ATTRIBUTE where GROUP_SIZE belongs.
     */
    const char *entry;
    /** The language's words that C leaves to the user, between spaces. `make_*` is every name that
     *  starts so. Macros rename them in the user's files. */
    const char *reserved;
    /** Those that the macros of `write` expand to, which no macro may rename. */
    const char *own_words;
    bool is_cpp;
    bool takes_buffers_for_apart; /**< Its compiler assumes that no two slots hold one buffer. */
    bool has_hosts_char;          /**< Its sign is the platform's. Otherwise `char` is signed. */
    bool has_hosts_long;          /**< Its width is the platform's. Otherwise `long` has 64 bits. */
} ebb_dialect;

/** A kernel has an entry for arrays whose last strides are all 1, and a *general* one for any. The
 *  first entry of a reduction on a GPU is instead for ranges of fewer than 2^31 points. */
#define EBB_ENTRIES 2

/** A compiled entry. Until it is unloaded, any thread may launch it on any queue of its domain. */
typedef struct ebb_function {
    void *handle;
    size_t max_group_items;
    void *module; /**< The back end's own. */
} ebb_function;

#define EBB_MAX_ARGUMENT_BYTES 4096
#define EBB_MAX_BUFFERS (EBB_MAX_ARGUMENT_BYTES / 32)

/** Whole groups of items, along x, y and z. The arguments are read before the call returns. */
typedef struct ebb_grid {
    const ebb_function *function;
    size_t groups[3];
    size_t group[3];
    const void *block;
    size_t block_size;
    void *const *buffers; /**< Handles of blocks. */
    size_t buffer_count;
} ebb_grid;

typedef struct ebb_backend {
    const char *name;
    unsigned traits;
    /** The native handle that names each thread's own default stream, or NULL if there is none. */
    void *per_thread_stream;

    /** Loads the driver, and finds at least one device, GPUs first. Called again only after a
     *  failure. */
    ebb_status (*open)(int *device_count);
    ebb_status (*describe)(int device, ebb_device_facts *facts);

    /** Sets the domain. Sets the native handle too, or checks it if it is borrowed. */
    ebb_status (*open_queue)(ebb_queue *queue);
    void (*close_queue)(const ebb_queue *queue);
    /** Optional. Gives the native handle for this thread's use. From now on the user may queue work
     *  between any two calls. */
    void *(*expose)(const ebb_queue *queue);
    /** Waits for all queued work. */
    ebb_status (*finish)(const ebb_queue *queue);
    /** With the fact managed_needs_idle. Waits for all work on the devices that are in use. */
    ebb_status (*finish_devices)(void);
    /** Optional. Fails, once, if work that has finished went wrong and left the device usable. */
    ebb_status (*collect_failure)(const ebb_queue *queue);
    /** Optional. While work is being recorded in a graph, so that waits are forbidden, gives a
     *  number that no other capture has. Else 0. Fails with EBB_ERROR_STATE if work on the queue
     *  would ruin another's capture. */
    ebb_status (*find_capture)(const ebb_queue *queue, uint64_t *capture);
    /** With find_capture, during one. Has the function called, on any thread, once the graph can
     *  never run again and no longer runs. */
    ebb_status (*watch_graph)(const ebb_queue *queue, void (*on_end)(void *), void *argument);

    /** Given the memory and the size, sets the handle and the host address. */
    ebb_status (*allocate)(const ebb_queue *queue, ebb_block *block);
    /** Optional. As allocate, for whole pages that are zeroed, and also sets the span. */
    ebb_status (*allocate_pages)(ebb_block *block, bool may_grow);
    /** With allocate_pages, for whole pages in a block's span. Mapping gives EBB_ERROR_UNAVAILABLE,
     *  with no message, if something else has taken those addresses. Discarding gives the memory
     *  back and keeps the addresses. After either, the pages are zeroed. */
    ebb_status (*map)(const ebb_block *block, size_t offset, size_t size);
    ebb_status (*unmap)(const ebb_block *block, size_t offset, size_t size);
    ebb_status (*discard)(const ebb_block *block, size_t offset, size_t size);
    /** With allocate_pages. Gives `to`, whose size is set, memory that has those pages of `from`
     *  after its own first page. They are then unmapped in `from`. False if that cannot be done. */
    bool (*move_pages)(const ebb_block *from, size_t offset, size_t size, ebb_block *to);
    /** Of a block with a span, only the first `size` bytes are still mapped, which may be none. */
    ebb_status (*release)(const ebb_queue *queue, const ebb_block *block);

    /** Without EBB_TRAIT_ADDRESSES. For a block whose handle is a buffer of the program's: fails if
     *  the queue cannot use it, and sets its size and host address. If it is a part of another
     *  buffer, changes the handle to that one's, and sets `start` to where the part begins. */
    ebb_status (*inspect)(const ebb_queue *queue, ebb_block *block, size_t *start);

    /** Optional, with EBB_TRAIT_ADDRESSES. Gives the kind of memory at an address of the program's,
     *  and fails if the queue cannot use it. */
    ebb_status (*classify)(const ebb_queue *queue, const void *address, ebb_memory *memory);

    /** May answer EBB_ERROR_UNSUPPORTED to several rows, and then gets them one by one. */
    ebb_status (*copy)(const ebb_queue *queue, const ebb_transfer *transfer);
    /** The pattern is read before return. Its size is a power of two up to EBB_MAX_PATTERN, and
     *  divides the offset and the bytes. */
    ebb_status (*fill)(const ebb_queue *queue, const ebb_block *block, size_t offset, size_t bytes,
                       const void *pattern, size_t pattern_size);

    /** Marks the work queued so far. Reuses or replaces *event, which starts as NULL. */
    ebb_status (*record)(const ebb_queue *queue, void **event);
    /** Makes later work on the queue wait for the event. The host does not wait. */
    ebb_status (*await)(const ebb_queue *queue, void *event);
    ebb_status (*query)(const ebb_queue *queue, void *event, bool *done);
    void (*drop_event)(const ebb_queue *queue, void *event);

    /** The host has none of these. A fault in the source is reported with ebb_fail_compile. */
    const ebb_dialect *dialect;
    /** Sets *value if the device's compiler defines that macro, such as __CUDA_ARCH__. The names
     * that it is asked for are listed in src/text/predefined.c. */
    ebb_status (*macro_value)(const ebb_queue *queue, const char *name, int *value);
    ebb_status (*compile)(const ebb_queue *queue, const char *source,
                          const char *const entries[EBB_ENTRIES],
                          ebb_function functions[EBB_ENTRIES]);
    /** Frees what `compile` made, once queued work has no more need of it. No graph has it. After a
     *  failure, it is as it was. */
    ebb_status (*unload)(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]);
    ebb_status (*launch)(const ebb_queue *queue, const ebb_grid *grid);
} ebb_backend;

#define EBB_MAX_BACKENDS 8

/** The CPU first, then in order of preference, then NULL. */
extern const ebb_backend *const ebb_backends[EBB_MAX_BACKENDS + 1];

#endif
