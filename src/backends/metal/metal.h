/* What the files of this back end offer each other. A queue's domain is its MTLDevice. */
#ifndef EBB_BACKENDS_METAL_METAL_H
#define EBB_BACKENDS_METAL_METAL_H

#include "backends/backend.h"
#include "backends/metal/objc.h"

#define EBB_METAL_MAX_DEVICES 16
#define EBB_METAL_GROUP_ITEMS 256

/* A batch is committed at this weight. A small command has 1, and one that takes a while more. */
#define EBB_METAL_BATCH_WEIGHT 32

/* devices.c. Two objects may stand for the same GPU. */
ebb_status ebb_metal_open(int *device_count);
objc_id ebb_metal_device(int number);
bool ebb_metal_are_same(objc_id device, objc_id other);

/* A buffer of the queue's device, for the slot of an array that has no memory. */
objc_id ebb_metal_placeholder(const ebb_queue *queue);

/* Runs the blocks that wait for events. */
objc_id ebb_metal_listener(void);

/* A value of an event that only one queue signals. */
typedef struct {
    objc_id timeline;
    uint64_t value;
} ebb_metal_mark;

/* queue.c. The first takes over the reference to the native queue. */
ebb_status ebb_metal_start_queue(ebb_queue *queue);
void ebb_metal_close_queue(const ebb_queue *queue);
void ebb_metal_flush(const ebb_queue *queue);
void *ebb_metal_expose(const ebb_queue *queue);
ebb_status ebb_metal_finish(const ebb_queue *queue);
ebb_status ebb_metal_collect_failure(const ebb_queue *queue);
ebb_status ebb_metal_record(const ebb_queue *queue, void **event);
ebb_status ebb_metal_await(const ebb_queue *queue, void *event);
ebb_status ebb_metal_query(const ebb_queue *queue, void *event, bool *done);
void ebb_metal_drop_event(const ebb_queue *queue, void *event);
ebb_status ebb_metal_launch(const ebb_queue *queue, const ebb_grid *grid);

/* Finds the failures of all queues, in work that is done, or in all of it. */
void ebb_metal_survey(bool waits);

/* Has the function add one command to an open encoder, for blits or for kernels. */
typedef void ebb_metal_command(objc_id encoder, const ebb_queue *queue, const void *details);
ebb_status ebb_metal_encode(const ebb_queue *queue, bool is_blit, size_t weight,
                            ebb_metal_command *command, const void *details);

/* barrier.c. Every block's buffer is added while it lives. */
ebb_status ebb_metal_add_to_barriers(const ebb_queue *queue, objc_id buffer);
void ebb_metal_remove_from_barriers(const ebb_queue *queue, objc_id buffer);

/* A buffer of the program's is held weakly, and so leaves when the program releases it. */
ebb_status ebb_metal_add_wrapped_to_barriers(const ebb_queue *queue, objc_id buffer);

/* Adds a barrier to a batch's open compute encoder. If the batch fails, the host sets the signal
 * that was to follow the barrier. */
ebb_status ebb_metal_encode_barrier(const ebb_queue *queue, objc_id batch, objc_id encoder,
                                    ebb_metal_mark signal);

/* compiler.c */
ebb_status ebb_metal_macro_value(const ebb_queue *queue, const char *name, int *value);
ebb_status ebb_metal_unload(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]);
ebb_status ebb_metal_compile(const ebb_queue *queue, const char *source,
                             const char *const entries[EBB_ENTRIES],
                             ebb_function functions[EBB_ENTRIES]);
ebb_metal_command ebb_metal_dispatch; /* Its details are an ebb_grid. */

/* own_kernels.c. The kernels are built at the first call, and are in this order. */
enum {
    EBB_METAL_COPY,
    EBB_METAL_FILL
};
ebb_status ebb_metal_transfer_kernels(const ebb_queue *queue, const ebb_function **kernels);

/* Gives a launch that writes nothing, but binds the placeholder as if it did. */
ebb_status ebb_metal_idle_grid(const ebb_queue *queue, ebb_grid *grid);

/* transfer.c */
ebb_status ebb_metal_copy(const ebb_queue *queue, const ebb_transfer *transfer);
ebb_status ebb_metal_fill(const ebb_queue *queue, const ebb_block *block, size_t offset,
                          size_t bytes, const void *pattern, size_t pattern_size);

#endif
