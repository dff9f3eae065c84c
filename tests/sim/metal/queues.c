/* Command queues, command buffers and shared events. */
#include "sim/metal/face.h"

#include <stdlib.h>
#include <string.h>

#define MAX_UNFINISHED 64

enum {
    NOT_ENQUEUED = 0,
    COMMITTED = 2,
    COMPLETED = 4,
    FAILED = 5
};

struct queue {
    object base;
    gpu_stream *stream;
    int unfinished;
};

typedef struct signal {
    uint64_t value;
    gpu_mark mark;
    struct signal *next;
} signal;

typedef struct {
    object base;
    uint64_t reached;
    uint64_t promised;
    signal *pending; /* Oldest first. */
} event;

/* One of: work, an object to keep, or a signal or wait on the event that is kept. */
struct step {
    step *next;
    void *kept;
    enum {
        KEEP,
        WORK,
        SIGNAL,
        WAIT
    } does;
    uint64_t value;
    gpu_work work;
};

static command_buffer *running;

METHOD(signalled_value, event) {
    while (self->pending && gpu_has_reached(self->pending->mark)) {
        signal *passed = self->pending;
        self->reached = passed->value;
        self->pending = passed->next;
        free(passed);
    }
    return self->reached;
}

static void dispose_event(void *self) {
    for (signal *left = ((event *)self)->pending, *next; left; left = next) {
        next = left->next;
        free(left);
    }
}

static const kind event_kind = {"MTLSharedEvent", sizeof(event),
                                (const binding[]){{"signaledValue", signalled_value}, {0}},
                                dispose_event};

uintptr_t new_event(void *self, va_list *arguments) {
    (void)self, (void)arguments;
    return (uintptr_t)new_object(&event_kind);
}

static void queue_signal(gpu_stream *stream, event *target, uint64_t value) {
    if (value <= target->promised)
        gpu_forbid("an event's value would not rise");
    target->promised = value;
    signalled_value(target, NULL);
    signal **end = &target->pending;
    while (*end)
        end = &(*end)->next;
    *end = gpu_zeroed(sizeof **end);
    **end = (signal){value, gpu_mark_now(stream), NULL};
}

static void queue_wait(gpu_stream *stream, const event *awaited, uint64_t value) {
    if (value > awaited->promised)
        gpu_forbid("the GPU would wait for a signal that has not been committed");
    const signal *first = awaited->pending;
    while (first && first->value < value)
        first = first->next;
    if (first && value > awaited->reached)
        gpu_enqueue(stream, (gpu_work){.awaited = first->mark});
}

static step *add_step(command_buffer *batch, size_t extra) {
    if (batch->status != NOT_ENQUEUED)
        gpu_forbid("a command buffer was changed after its commit");
    step *added = gpu_zeroed(sizeof *added + extra);
    *(batch->first ? &batch->last->next : &batch->first) = added;
    return batch->last = added;
}

void add_work(command_buffer *batch, gpu_work work) {
    step *added = add_step(batch, work.launch ? sizeof *work.launch : 0);
    added->does = WORK;
    added->work = work;
    if (work.launch)
        added->work.launch = memcpy(added + 1, work.launch, sizeof *work.launch);
}

void keep(command_buffer *batch, void *any) {
    add_step(batch, 0)->kept = retain(any);
}

static void drop_steps(command_buffer *batch) {
    for (step *next; batch->first; batch->first = next) {
        next = batch->first->next;
        if (batch->first->kept)
            release(batch->first->kept);
        free(batch->first);
    }
}

static void run_to(gpu_mark mark) {
    gpu_run_to(mark);
    for (command_buffer **slot = &running, *batch; (batch = *slot);) {
        if (!gpu_has_reached(batch->end)) {
            slot = &batch->next;
            continue;
        }
        *slot = batch->next;
        batch->status = batch->fault ? FAILED : COMPLETED;
        batch->queue->unfinished--;
        drop_steps(batch);
        release(batch);
        slot = &running;
    }
}

static void check_no_encoder(const command_buffer *batch, const char *action) {
    if (batch->open || batch->status != NOT_ENQUEUED)
        gpu_forbid("%s, with an encoder open or after the commit", action);
}

METHOD(commit, command_buffer) {
    check_no_encoder(self, "a commit");
    gpu_stream *stream = self->queue->stream;
    for (const step *next = self->first; next && !self->fault; next = next->next) {
        if (next->does == WORK && !(self->fault = sim_control.command_fault))
            gpu_enqueue(stream, next->work);
        else if (next->does == SIGNAL)
            queue_signal(stream, next->kept, next->value);
        else if (next->does == WAIT)
            queue_wait(stream, next->kept, next->value);
    }
    self->status = COMMITTED;
    self->end = gpu_mark_now(stream);
    self->next = running;
    running = retain(self);
    sim_count.command_buffers++;
    return 0;
}

METHOD(wait_until_completed, command_buffer) {
    if (self->status == NOT_ENQUEUED)
        gpu_forbid("a wait for a command buffer that is not committed would never end");
    sim_count.waits += self->status == COMMITTED;
    run_to(self->end);
    return 0;
}

METHOD(status, command_buffer) {
    return self->status;
}

METHOD(error, command_buffer) {
    return self->status == FAILED
               ? (uintptr_t)autorelease(new_error(self->fault, "a simulated fault"))
               : 0;
}

static uintptr_t add_event_step(command_buffer *batch, int does, va_list *arguments) {
    check_no_encoder(batch, "an event");
    keep(batch, NEXT_OBJECT(event_kind));
    batch->last->does = does;
    batch->last->value = NEXT(uint64_t);
    return 0;
}

METHOD(encode_signal, command_buffer) {
    return add_event_step(self, SIGNAL, arguments);
}

METHOD(encode_wait, command_buffer) {
    return add_event_step(self, WAIT, arguments);
}

METHOD(compute_encoder, command_buffer) {
    check_no_encoder(self, "a new encoder");
    return (uintptr_t)open_encoder(self, false);
}

METHOD(blit_encoder, command_buffer) {
    check_no_encoder(self, "a new encoder");
    return (uintptr_t)open_encoder(self, true);
}

static void dispose_command_buffer(void *self) {
    if (((command_buffer *)self)->status == NOT_ENQUEUED)
        gpu_forbid("a command buffer was dropped without a commit");
}

static const kind command_buffer_kind = {"MTLCommandBuffer", sizeof(command_buffer),
                                         (const binding[]){
                                             {"computeCommandEncoder", compute_encoder},
                                             {"blitCommandEncoder", blit_encoder},
                                             {"encodeSignalEvent:value:", encode_signal},
                                             {"encodeWaitForEvent:value:", encode_wait},
                                             {"commit", commit},
                                             {"waitUntilCompleted", wait_until_completed},
                                             {"status", status},
                                             {"error", error},
                                             {0},
                                         },
                                         dispose_command_buffer};

METHOD(new_command_buffer, queue) {
    if (self->unfinished++ == MAX_UNFINISHED)
        gpu_forbid("a 65th unfinished command buffer would block");
    command_buffer *made = new_object(&command_buffer_kind);
    made->queue = self;
    made->device = self->stream->device;
    return (uintptr_t)autorelease(made);
}

METHOD(device_of, queue) {
    return (uintptr_t)device_numbered(self->stream->device);
}

/* Nobody can wait for this work any more, and a real GPU would get to it. */
static void dispose_queue(void *self) {
    run_to(gpu_mark_now(((queue *)self)->stream));
}

static const kind queue_kind = {
    "MTLCommandQueue", sizeof(queue),
    (const binding[]){{"commandBuffer", new_command_buffer}, {"device", device_of}, {0}},
    dispose_queue};

uintptr_t new_queue(void *self, va_list *arguments) {
    (void)arguments;
    queue *made = new_object(&queue_kind);
    made->stream = gpu_new_stream(((device *)self)->number);
    return (uintptr_t)made;
}
