/* Gathers a queue's commands into batches, each one command buffer, and keeps track of those that
 * have been committed. */
#include "backends/metal/metal.h"

#include <pthread.h>
#include <stdlib.h>

#define BATCH_COMMANDS 32

/* A queue allows 64, and then blocks. This leaves room for its other users. */
#define MAX_UNFINISHED 16

typedef struct {
    pthread_mutex_t lock;
    bool is_exposed;  /* Others commit to the queue too, so no command may lie uncommitted. */
    objc_id timeline; /* An event that only this queue signals, so its value only rises. */
    uint64_t last_signal;

    objc_id batch;   /* NULL between batches. */
    objc_id encoder; /* NULL unless one is open. */
    bool is_blit;
    unsigned commands;

    objc_id unfinished[MAX_UNFINISHED]; /* A ring. */
    size_t committed;
    size_t retired;
    ebb_saved_error failure;
} batcher;

typedef struct {
    objc_id timeline;
    uint64_t value;
} mark;

static batcher *lock(const ebb_queue *queue) {
    batcher *self = queue->state;
    pthread_mutex_lock(&self->lock);
    return self;
}

static void unlock(batcher *const *self) {
    pthread_mutex_unlock(&(*self)->lock);
}

/* Declares `self`, which is locked, and an autorelease pool, until the function returns. */
#define ENTER(queue)  \
    AUTORELEASE_POOL; \
    batcher *const self __attribute__((cleanup(unlock))) = lock(queue)

ebb_status ebb_metal_start_queue(ebb_queue *queue) {
    batcher *self = queue->state = calloc(1, sizeof *self);
    if (!self) {
        ASK(queue->native, release);
        return ebb_fail_host_memory();
    }
    pthread_mutex_init(&self->lock, NULL);
    self->is_exposed = queue->borrowed;
    return EBB_OK;
}

static objc_id oldest(const batcher *self) {
    return self->unfinished[self->retired % MAX_UNFINISHED];
}

static void retire_oldest(batcher *self) {
    objc_id batch = oldest(self);
    ASK(batch, wait);
    if (ASK(batch, status) == EBB_MTL_STATUS_ERROR && self->failure.status == EBB_OK) {
        objc_id error = ASK(batch, error);
        bool is_memory = ASK(error, code) == EBB_MTL_ERROR_OUT_OF_MEMORY;
        ebb_set_error(is_memory ? EBB_ERROR_MEMORY : EBB_ERROR_DEVICE,
                      "the GPU did not finish its work: %s", ebb_objc_error_text(error));
        self->failure = ebb_save_error();
    }
    ASK(batch, release);
    self->retired++;
}

static void end_encoder(batcher *self) {
    ASK(self->encoder, end_encoding);
    ASK(self->encoder, release);
    self->encoder = NULL;
}

static void commit(batcher *self) {
    if (!self->batch)
        return;
    end_encoder(self);
    ASK(self->batch, commit);
    self->unfinished[self->committed++ % MAX_UNFINISHED] = self->batch;
    self->batch = NULL;
    self->commands = 0;
}

static void count_command(batcher *self) {
    if (++self->commands == BATCH_COMMANDS || self->is_exposed)
        commit(self);
}

/* Waits only if the host is a whole ring of batches ahead of the GPU. */
static ebb_status open_batch(batcher *self, const ebb_queue *queue) {
    if (self->batch)
        return EBB_OK;
    while (
        self->committed - self->retired == MAX_UNFINISHED ||
        (self->retired < self->committed && ASK(oldest(self), status) >= EBB_MTL_STATUS_COMPLETED))
        retire_oldest(self);
    self->batch = ASK(ASK(queue->native, command_buffer), retain);
    return self->batch ? EBB_OK : ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command buffer");
}

ebb_status ebb_metal_encode(const ebb_queue *queue, bool is_blit, ebb_metal_command *command,
                            const void *details) {
    ENTER(queue);
    EBB_TRY(open_batch(self, queue));
    if (!self->encoder || self->is_blit != is_blit) {
        end_encoder(self);
        objc_id encoder =
            is_blit ? ASK(self->batch, blit_encoder) : ASK(self->batch, compute_encoder);
        if (!encoder)
            return ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command encoder");
        self->encoder = ASK(encoder, retain);
        self->is_blit = is_blit;
    }
    command(self->encoder, queue, details);
    count_command(self);
    return EBB_OK;
}

void ebb_metal_expose(const ebb_queue *queue) {
    ENTER(queue);
    self->is_exposed = true;
    commit(self);
}

ebb_status ebb_metal_finish(const ebb_queue *queue) {
    ENTER(queue);
    /* An empty batch stands in line behind whatever others have committed. */
    if (self->is_exposed)
        EBB_TRY(open_batch(self, queue));
    commit(self);
    while (self->retired < self->committed)
        retire_oldest(self);
    return EBB_OK;
}

ebb_status ebb_metal_collect_failure(const ebb_queue *queue) {
    ENTER(queue);
    return ebb_pass_on_error(&self->failure);
}

/* Metal keeps what has been committed until it is done. */
void ebb_metal_close_queue(const ebb_queue *queue) {
    AUTORELEASE_POOL;
    batcher *self = queue->state;
    commit(self);
    for (; self->retired < self->committed; self->retired++)
        ASK(oldest(self), release);
    ASK(self->timeline, release);
    ASK(queue->native, release);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* The batch is committed at once, or whoever waits for the mark would wait for ever. */
ebb_status ebb_metal_record(const ebb_queue *queue, void **event) {
    ENTER(queue);
    if (!self->timeline && !(self->timeline = ASK(queue->domain, new_event)))
        return ebb_fail(EBB_ERROR_DEVICE, "Metal would make no event");
    EBB_TRY(open_batch(self, queue));
    mark *made = *event = *event ? *event : calloc(1, sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    ASK(made->timeline, release);
    *made = (mark){ASK(self->timeline, retain), ++self->last_signal};
    end_encoder(self);
    SEND(self->batch, signal, made->timeline, made->value);
    commit(self);
    return EBB_OK;
}

ebb_status ebb_metal_await(const ebb_queue *queue, void *event) {
    const mark *awaited = event;
    ENTER(queue);
    EBB_TRY(open_batch(self, queue));
    end_encoder(self);
    SEND(self->batch, await, awaited->timeline, awaited->value);
    count_command(self);
    return EBB_OK;
}

ebb_status ebb_metal_query(const ebb_queue *queue, void *event, bool *done) {
    (void)queue;
    const mark *asked = event;
    AUTORELEASE_POOL;
    *done = ASK(asked->timeline, signalled) >= asked->value;
    return EBB_OK;
}

void ebb_metal_drop_event(const ebb_queue *queue, void *event) {
    (void)queue;
    AUTORELEASE_POOL;
    ASK(((mark *)event)->timeline, release);
    free(event);
}
