/* Gathers a queue's commands into batches, each one command buffer, and keeps track of those that
 * have been committed. */
#include "backends/metal/metal.h"
#include "os/mutex.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A queue allows 64, and then blocks. This leaves room for gates, and for its other users. */
#define MAX_UNFINISHED 32

typedef struct batcher {
    struct batcher *next;
    ebb_queue queue;
    ebb_mutex lock;
    bool is_exposed;   /* Others commit to the queue too, so no command may lie uncommitted. */
    bool has_followed; /* Another queue, since its failure was last collected. */
    objc_id timeline;  /* An event that only this queue signals, so its value only rises. */
    uint64_t last_signal;

    objc_id batch;   /* NULL between batches. */
    objc_id encoder; /* NULL unless one is open. */
    bool is_blit;
    size_t weight;

    objc_id unfinished[MAX_UNFINISHED]; /* A ring. */
    size_t committed;
    size_t retired;
    ebb_saved_error failure;
} batcher;

static ebb_mutex list_lock = EBB_MUTEX_INIT; /* Take it before a batcher's. */
static batcher *batchers;

/* After repeated faults, macOS ignores all further work of the process on that GPU. */
static atomic_bool is_lost[EBB_METAL_MAX_DEVICES];

static batcher *lock(const ebb_queue *queue) {
    batcher *self = queue->state;
    ebb_mutex_lock(&self->lock);
    return self;
}

static void unlock(batcher *const *self) {
    ebb_mutex_unlock(&(*self)->lock);
}

/* Declares `self`, which is locked, and an autorelease pool, until the end of the block. */
#define ENTER(queue)  \
    AUTORELEASE_POOL; \
    batcher *const self __attribute__((cleanup(unlock))) = lock(queue)

ebb_status ebb_metal_start_queue(ebb_queue *queue) {
    batcher *self = queue->state = calloc(1, sizeof *self);
    if (!self) {
        ASK(queue->native, release);
        return ebb_fail_host_memory();
    }
    ebb_mutex_lock(&list_lock);
    *self = (batcher){.next = batchers, .queue = *queue, .is_exposed = queue->borrowed};
    ebb_mutex_init(&self->lock);
    batchers = self;
    ebb_mutex_unlock(&list_lock);
    return EBB_OK;
}

static void note_failure(batcher *self, objc_id error) {
    long code = ASK(error, code);
    if (code == EBB_MTL_ERROR_ACCESS_REVOKED)
        is_lost[self->queue.device] = true;
    if (self->failure.status != EBB_OK)
        return;
    ebb_set_error(code == EBB_MTL_ERROR_OUT_OF_MEMORY ? EBB_ERROR_MEMORY : EBB_ERROR_DEVICE,
                  "the GPU did not finish its work: %s", ebb_objc_error_text(error));
    self->failure = ebb_save_error();
}

static ebb_status check_not_lost(const batcher *self) {
    if (!is_lost[self->queue.device])
        return EBB_OK;
    return ebb_fail(EBB_ERROR_DEVICE_LOST,
                    "macOS ignores this process's work on the GPU, after repeated faults or "
                    "timeouts. Start a new process%s%s",
                    self->failure.status == EBB_OK ? "" : ". At first ",
                    self->failure.status == EBB_OK ? "" : self->failure.message);
}

/* Lets go of the batches that are done, and waits for them until that many have gone in all. */
static void retire(batcher *self, size_t at_least) {
    for (; self->retired < self->committed; self->retired++) {
        objc_id batch = self->unfinished[self->retired % MAX_UNFINISHED];
        if (self->retired >= at_least && ASK(batch, status) < EBB_MTL_STATUS_COMPLETED)
            return;
        ASK(batch, wait);
        if (ASK(batch, status) == EBB_MTL_STATUS_ERROR)
            note_failure(self, ASK(batch, error));
        ASK(batch, release);
    }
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
    self->weight = 0;
}

static void add_weight(batcher *self, size_t weight) {
    if ((self->weight += weight) >= EBB_METAL_BATCH_WEIGHT || self->is_exposed)
        commit(self);
}

/* Waits only if the host is a whole ring of batches ahead of the GPU. */
static ebb_status open_batch(batcher *self) {
    if (self->batch)
        return EBB_OK;
    retire(self, self->committed < MAX_UNFINISHED ? 0 : self->committed - MAX_UNFINISHED + 1);
    self->batch = ASK(ASK(self->queue.native, command_buffer), retain);
    return self->batch ? EBB_OK : ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command buffer");
}

static ebb_status open_encoder(batcher *self, bool is_blit) {
    EBB_TRY(open_batch(self));
    if (self->encoder && self->is_blit == is_blit)
        return EBB_OK;
    end_encoder(self);
    objc_id encoder = is_blit ? ASK(self->batch, blit_encoder) : ASK(self->batch, compute_encoder);
    if (!encoder)
        return ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command encoder");
    self->encoder = ASK(encoder, retain);
    self->is_blit = is_blit;
    return EBB_OK;
}

ebb_status ebb_metal_encode(const ebb_queue *queue, bool is_blit, size_t weight,
                            ebb_metal_command *command, const void *details) {
    ENTER(queue);
    EBB_TRY(open_encoder(self, is_blit));
    command(self->encoder, queue, details);
    add_weight(self, weight);
    return EBB_OK;
}

void ebb_metal_flush(const ebb_queue *queue) {
    ENTER(queue);
    commit(self);
}

void *ebb_metal_expose(const ebb_queue *queue) {
    ENTER(queue);
    self->is_exposed = true;
    commit(self);
    return queue->native;
}

/* The barrier holds on to every buffer, so it is committed at once. */
static ebb_status commit_signal(batcher *self) {
    if (!self->timeline && !(self->timeline = ASK(self->queue.domain, new_event)))
        return ebb_fail(EBB_ERROR_DEVICE, "Metal would make no event");
    EBB_TRY(open_encoder(self, false));
    EBB_TRY(ebb_metal_encode_barrier(&self->queue, self->batch, self->encoder,
                                     (ebb_metal_mark){self->timeline, self->last_signal + 1}));
    end_encoder(self);
    SEND(self->batch, signal, self->timeline, ++self->last_signal);
    commit(self);
    return EBB_OK;
}

/* A signal stands in line behind what others have committed on our memory. The long wait is without
 * the lock, so that other threads can go on queueing. */
ebb_status ebb_metal_finish(const ebb_queue *queue) {
    ENTER(queue);
    EBB_TRY(self->is_exposed ? commit_signal(self) : EBB_OK);
    commit(self);
    size_t end = self->committed;
    objc_id last =
        self->retired < end ? ASK(self->unfinished[(end - 1) % MAX_UNFINISHED], retain) : NULL;
    unlock(&self);
    ASK(last, wait);
    ASK(last, release);
    retire(lock(queue), end);
    return check_not_lost(self);
}

/* Any queue that has followed another may have read what a failed batch should have written. */
void ebb_metal_survey(bool waits) {
    ebb_saved_error found = {.status = EBB_OK};
    ebb_mutex_lock(&list_lock);
    for (int pass = 0; pass < 1 + (found.status != EBB_OK); pass++) {
        for (batcher *each = batchers; each; each = each->next) {
            ENTER(&each->queue);
            if (waits)
                commit(self);
            retire(self, waits ? self->committed : 0);
            if (self->failure.status != EBB_OK)
                found = self->failure;
            else if (self->has_followed && found.status != EBB_OK)
                self->failure = found;
        }
    }
    ebb_mutex_unlock(&list_lock);
}

static bool has_followed(const ebb_queue *queue) {
    ENTER(queue);
    return self->has_followed;
}

ebb_status ebb_metal_collect_failure(const ebb_queue *queue) {
    if (has_followed(queue))
        ebb_metal_survey(false);
    ENTER(queue);
    self->has_followed = false;
    return ebb_pass_on_error(&self->failure);
}

/* Metal keeps what has been committed until it is done, so only followers need the wait. */
void ebb_metal_close_queue(const ebb_queue *queue) {
    AUTORELEASE_POOL;
    batcher *self = queue->state;
    if (self->timeline && ebb_metal_finish(queue) == EBB_OK)
        ebb_metal_survey(false);
    ebb_mutex_lock(&list_lock);
    for (batcher **link = &batchers; *link; link = &(*link)->next) {
        if (*link == self) {
            *link = self->next;
            break;
        }
    }
    ebb_mutex_unlock(&list_lock);
    commit(self);
    for (; self->retired < self->committed; self->retired++)
        ASK(self->unfinished[self->retired % MAX_UNFINISHED], release);
    ASK(self->timeline, release);
    ASK(queue->native, release);
    ebb_mutex_destroy(&self->lock);
    free(self);
}

ebb_status ebb_metal_record(const ebb_queue *queue, void **event) {
    ENTER(queue);
    EBB_TRY(commit_signal(self));
    ebb_metal_mark *made = *event = *event ? *event : calloc(1, sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    ASK(made->timeline, release);
    *made = (ebb_metal_mark){ASK(self->timeline, retain), self->last_signal};
    return EBB_OK;
}

/* Runs on a thread of Metal's. */
static void open_gate(const objc_block *handler, objc_id timeline) {
    ASK(handler->captured, commit);
    ASK(handler->captured, release);
    ASK(timeline, release);
}

/* A command buffer that waits for an event on the GPU counts against the watchdog, and fails if the
 * other queue has seconds of work to do first. So a *gate* holds this queue's place instead: an
 * empty command buffer that is committed only at the signal. Nothing behind it starts until then.
 */
ebb_status ebb_metal_await(const ebb_queue *queue, void *event) {
    const ebb_metal_mark *awaited = event;
    ENTER(queue);
    self->has_followed = true;
    commit(self);
    EBB_TRY(open_batch(self)); /* It goes behind the gate, so a wait for this queue covers that. */
    objc_id gate = ASK(ASK(queue->native, command_buffer), retain);
    if (!gate)
        return ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command buffer");
    ASK(gate, enqueue);
    objc_block handler = ebb_objc_block(open_gate, gate);
    SEND(ASK(awaited->timeline, retain), notify, ebb_metal_listener(), awaited->value, &handler);
    add_weight(self, 0);
    return EBB_OK;
}

ebb_status ebb_metal_query(const ebb_queue *queue, void *event, bool *done) {
    (void)queue;
    const ebb_metal_mark *asked = event;
    AUTORELEASE_POOL;
    *done = ASK(asked->timeline, signalled) >= asked->value;
    return EBB_OK;
}

void ebb_metal_drop_event(const ebb_queue *queue, void *event) {
    (void)queue;
    AUTORELEASE_POOL;
    ASK(((ebb_metal_mark *)event)->timeline, release);
    free(event);
}

ebb_status ebb_metal_launch(const ebb_queue *queue, const ebb_grid *grid) {
    size_t groups = grid->groups[0] * grid->groups[1] * grid->groups[2];
    return ebb_metal_encode(queue, false, 1 + groups / 64, ebb_metal_dispatch, grid);
}
