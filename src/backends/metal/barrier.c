/* Barriers, which make an event's signal follow a whole queue.
 *
 * Apple promises only that a signal follows the passes of its own command buffer. But Metal does
 * order the passes of a queue that use the same buffer. So before each signal goes a pass that does
 * nothing and claims to write every buffer in use. It follows all earlier work on that memory, the
 * user's own too. */
#include "backends/metal/metal.h"
#include "os/mutex.h"

#include <stdlib.h>

typedef struct {
    objc_id *buffers;
    size_t count;
    size_t capacity;
} buffer_list;

/* The runtime sets `buffer` to NULL when the buffer dies, so the struct must not move. */
typedef struct weak_buffer {
    objc_id buffer;
    struct weak_buffer *next;
} weak_buffer;

/* What a barrier holds until its command buffer has completed. */
typedef struct {
    ebb_metal_mark signal;
    size_t count;
    objc_id buffers[]; /* Retained, which declaring their use does not do. */
} barrier;

static ebb_mutex lock = EBB_MUTEX_INIT;
static buffer_list live[EBB_METAL_MAX_DEVICES];
static weak_buffer *wrapped[EBB_METAL_MAX_DEVICES];

static bool make_room(buffer_list *list) {
    if (list->count < list->capacity)
        return true;
    size_t capacity = 2 * list->capacity + 16;
    objc_id *larger = realloc(list->buffers, capacity * sizeof(objc_id));
    if (larger)
        *list = (buffer_list){larger, list->count, capacity};
    return larger != NULL;
}

ebb_status ebb_metal_add_to_barriers(const ebb_queue *queue, objc_id buffer) {
    buffer_list *list = &live[queue->device];
    ebb_mutex_lock(&lock);
    bool has_room = make_room(list);
    if (has_room)
        list->buffers[list->count++] = buffer;
    ebb_mutex_unlock(&lock);
    return has_room ? EBB_OK : ebb_fail_host_memory();
}

/* The search starts from the newest, which is the likeliest to go. */
void ebb_metal_remove_from_barriers(const ebb_queue *queue, objc_id buffer) {
    buffer_list *list = &live[queue->device];
    ebb_mutex_lock(&lock);
    size_t index = --list->count;
    while (list->buffers[index] != buffer)
        index--;
    list->buffers[index] = list->buffers[list->count];
    ebb_mutex_unlock(&lock);
}

/* Gives the buffer's own entry, or else that of a dead buffer, or else NULL. */
static weak_buffer *find_entry(weak_buffer *list, objc_id buffer) {
    weak_buffer *vacant = NULL;
    for (weak_buffer *each = list; each; each = each->next) {
        objc_id known = ebb_objc.load_weak_retained(&each->buffer);
        ASK(known, release);
        if (known == buffer)
            return each;
        vacant = known ? vacant : each;
    }
    return vacant;
}

ebb_status ebb_metal_add_wrapped_to_barriers(const ebb_queue *queue, objc_id buffer) {
    weak_buffer **list = &wrapped[queue->device];
    ebb_mutex_lock(&lock);
    weak_buffer *entry = find_entry(*list, buffer);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = *list;
        *list = entry;
    }
    if (entry)
        ebb_objc.store_weak(&entry->buffer, buffer);
    ebb_mutex_unlock(&lock);
    return entry ? EBB_OK : ebb_fail_host_memory();
}

/* Under the lock. */
static barrier *retain_buffers(const buffer_list *own, weak_buffer *others) {
    size_t most = own->count;
    for (const weak_buffer *each = others; each; each = each->next)
        most++;
    barrier *made = malloc(sizeof *made + most * sizeof(objc_id));
    if (!made)
        return NULL;
    for (made->count = 0; made->count < own->count; made->count++)
        made->buffers[made->count] = ASK(own->buffers[made->count], retain);
    for (weak_buffer *each = others; each; each = each->next)
        if ((made->buffers[made->count] = ebb_objc.load_weak_retained(&each->buffer)))
            made->count++;
    return made;
}

/* Runs on a thread of Metal's. A command buffer that fails may never reach its signal, and the
 * queues that wait for that would stall. */
static void conclude(const objc_block *handler, objc_id batch) {
    barrier *done = handler->captured;
    ebb_metal_mark signal = done->signal;
    if (ASK(batch, status) == EBB_MTL_STATUS_ERROR &&
        ASK(signal.timeline, signalled) < signal.value)
        SEND(signal.timeline, set_signalled, signal.value);
    ASK(signal.timeline, release);
    for (size_t i = 0; i < done->count; i++)
        ASK(done->buffers[i], release);
    free(done);
}

ebb_status ebb_metal_encode_barrier(const ebb_queue *queue, objc_id batch, objc_id encoder,
                                    ebb_metal_mark signal) {
    ebb_grid nothing;
    EBB_TRY(ebb_metal_idle_grid(queue, &nothing));
    ebb_mutex_lock(&lock);
    barrier *made = retain_buffers(&live[queue->device], wrapped[queue->device]);
    ebb_mutex_unlock(&lock);
    if (!made)
        return ebb_fail_host_memory();
    made->signal = (ebb_metal_mark){ASK(signal.timeline, retain), signal.value};
    if (made->count > 0)
        SEND(encoder, use_buffers, made->buffers, made->count, EBB_MTL_USAGE_READ_AND_WRITE);
    ebb_metal_dispatch(encoder, queue, &nothing);
    objc_block handler = ebb_objc_block(conclude, made);
    SEND(batch, on_completion, &handler);
    return EBB_OK;
}
