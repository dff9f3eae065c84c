/* Command queues, command buffers and shared events.
 *
 * It gives only the order that Apple's pages promise. An event's signal or wait is ordered against
 * the passes of its own command buffer. Two command buffers of a queue are ordered only where their
 * passes use the same buffer. So each command buffer runs on a simulated stream of its own.
 *
 * A command buffer is scheduled once it and all that were enqueued before it have been committed.
 * Work here may be put off for any length of time, so the watchdog fails every scheduled command
 * buffer that has to wait for an event. */
#include "sim/metal/face.h"

#include <stdlib.h>
#include <string.h>

#define MAX_UNFINISHED 64
#define TIMEOUT_ERROR 2

enum {
    NOT_ENQUEUED = 0,
    ENQUEUED = 1,
    COMMITTED = 2,
    SCHEDULED = 3,
    COMPLETED = 4,
    FAILED = 5
};

struct queue {
    object base;
    int device;
    uint64_t number; /* Never used again, unlike its address. */
    int unfinished;
    command_buffer *line; /* Those that are enqueued and not scheduled, oldest first. */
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

/* The start of a block, as clang's ABI for blocks lays it out. */
typedef struct block {
    void *class;
    int flags;
    int reserved;
    void (*invoke)(struct block *, void *);
    const struct { unsigned long reserved, size; } * descriptor;
} block;

void *_NSConcreteStackBlock[32]; /* NOLINT(bugprone-reserved-identifier) */

/* One of: work, an object to keep, a buffer whose use is declared, a signal or wait on the event
 * that is kept, or a completed handler, whose block follows the step. */
struct step {
    step *next;
    void *kept;
    buffer *used; /* By the next work. */
    enum {
        KEEP,
        DECLARE,
        HANDLER,
        WORK,
        SIGNAL,
        WAIT
    } does;
    uint64_t value;
    gpu_work work;
};

/* A block, which follows this, that is to run when an event reaches a value. */
typedef struct notification {
    struct notification *next;
    event *awaited; /* Not retained, since Apple does not promise that. */
    uint64_t value;
} notification;

static const kind event_kind;
static command_buffer *running;
static notification *notifications; /* Oldest first. */

static void run_to(gpu_mark mark);

METHOD(signalled_value, event) {
    while (self->pending && gpu_has_reached(self->pending->mark)) {
        signal *passed = self->pending;
        self->reached = passed->value > self->reached ? passed->value : self->reached;
        self->pending = passed->next;
        free(passed);
    }
    return self->reached;
}

static void notify_listeners(void) {
    for (notification **link = &notifications, *due; (due = *link);) {
        if (signalled_value(expect(due->awaited, &event_kind), NULL) < due->value) {
            link = &due->next;
            continue;
        }
        *link = due->next;
        block *handler = (block *)(due + 1);
        handler->invoke(handler, due->awaited);
        free(due);
        link = &notifications;
    }
}

static const block *next_block(va_list *arguments) {
    const block *given = NEXT(const block *);
    if (given->class != _NSConcreteStackBlock || given->flags != 0)
        gpu_forbid("only a block on the stack, with no helpers, is simulated");
    return given;
}

const kind listener_kind = {"MTLSharedEventListener", sizeof(object),
                            (const binding[]){{"init", initialise}, {0}}, NULL};

METHOD(notify_listener, event) {
    NEXT_OBJECT(listener_kind);
    uint64_t value = NEXT(uint64_t);
    const block *given = next_block(arguments);
    notification **end = &notifications;
    while (*end)
        end = &(*end)->next;
    *end = gpu_zeroed(sizeof **end + given->descriptor->size);
    **end = (notification){NULL, self, value};
    memcpy(*end + 1, given, given->descriptor->size);
    notify_listeners();
    return 0;
}

METHOD(set_signalled_value, event) {
    uint64_t value = NEXT(uint64_t);
    if (value <= self->reached)
        gpu_forbid("an event's value would not rise");
    self->reached = value;
    self->promised = value > self->promised ? value : self->promised;
    return 0;
}

static void dispose_event(void *self) {
    for (signal *left = ((event *)self)->pending, *next; left; left = next) {
        next = left->next;
        free(left);
    }
}

static const kind event_kind = {
    "MTLSharedEvent", sizeof(event),
    (const binding[]){{"signaledValue", signalled_value},
                      {"setSignaledValue:", set_signalled_value},
                      {"notifyListener:atValue:block:", notify_listener},
                      {0}},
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

/* Only a listener's block can commit what holds up a queue's line. The oldest one's signal is
 * behind no such command buffer. */
static void run_to_a_notification(void) {
    if (!notifications)
        gpu_forbid("a command buffer that is enqueued, and never committed, holds up its queue");
    const event *awaited = notifications->awaited;
    const signal *first = awaited->pending;
    while (first && first->value < notifications->value)
        first = first->next;
    command_buffer *failing = running; /* Its handler may yet set the value. */
    while (failing && !failing->fault)
        failing = failing->next;
    if (!first && !failing)
        gpu_forbid("a listener waits for a signal that has not been committed, or never comes");
    run_to(failing ? failing->end : first->mark);
}

static step *add_step(command_buffer *batch, size_t extra) {
    if (batch->status >= COMMITTED)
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
    step *added = add_step(batch, 0);
    added->kept = retain(any);
    added->used = ((object *)any)->is == &buffer_kind ? any : NULL;
}

void declare_use(command_buffer *batch, buffer *used) {
    step *added = add_step(batch, 0);
    added->does = DECLARE;
    added->used = used;
    used->unretained_uses++;
}

static void conclude_steps(command_buffer *batch) {
    for (step *each = batch->first; each; each = each->next)
        if (each->does == DECLARE)
            each->used->unretained_uses--;
    for (step *next; batch->first; batch->first = next) {
        next = batch->first->next;
        block *handler = (block *)(batch->first + 1);
        if (batch->first->does == HANDLER)
            handler->invoke(handler, batch);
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
        batch->end.stream->is_taken = false;
        conclude_steps(batch);
        release(batch);
        slot = &running;
    }
    notify_listeners();
}

static void check_no_encoder(const command_buffer *batch, const char *action) {
    if (batch->open || batch->status >= COMMITTED)
        gpu_forbid("%s, with an encoder open or after the commit", action);
}

/* Streams last for ever, so one is used again once its command buffer has finished. */
static gpu_stream *idle_stream(int device_number) {
    for (gpu_stream *stream = gpu_streams; stream; stream = stream->next)
        if (stream->device == device_number && !stream->is_taken)
            return stream;
    return gpu_new_stream(device_number);
}

static gpu_mark *last_use_on(const queue *user, buffer *used) {
    last_use **link = &used->last_uses;
    while (*link && (*link)->queue_number != user->number)
        link = &(*link)->next;
    if (!*link) {
        *link = gpu_zeroed(sizeof **link);
        (*link)->queue_number = user->number;
    }
    return &(*link)->mark;
}

/* A pass is a work step, with the steps before it that name its buffers. Once the command buffer
 * has a fault, its passes keep their place in the order but do nothing. */
static void queue_pass(command_buffer *batch, gpu_stream *stream, const step *first,
                       const step *work) {
    for (const step *each = first; each != work; each = each->next) {
        const gpu_mark *earlier = each->used ? last_use_on(batch->queue, each->used) : NULL;
        if (earlier && earlier->stream != stream && !gpu_has_reached(*earlier))
            gpu_enqueue(stream, (gpu_work){.awaited = *earlier});
    }
    if (!(batch->fault = batch->fault ? batch->fault : batch->fault_of_work))
        gpu_enqueue(stream, work->work);
    for (const step *each = first; each != work; each = each->next)
        if (each->used)
            *last_use_on(batch->queue, each->used) = gpu_mark_now(stream);
}

static void schedule(command_buffer *batch) {
    gpu_stream *stream = idle_stream(batch->device);
    stream->is_taken = true;
    const step *pass = batch->first;
    for (const step *next = batch->first; next; next = next->next) {
        if (next->does == WORK) {
            queue_pass(batch, stream, pass, next);
            pass = next->next;
        } else if (next->does == SIGNAL && !batch->fault) {
            queue_signal(stream, next->kept, next->value);
        } else if (next->does == WAIT && signalled_value(next->kept, NULL) < next->value) {
            batch->fault = TIMEOUT_ERROR;
        }
    }
    batch->status = SCHEDULED;
    batch->end = gpu_mark_now(stream);
    batch->next = running;
    running = batch;
}

METHOD(enqueue, command_buffer) {
    if (self->status != NOT_ENQUEUED)
        gpu_forbid("a command buffer was enqueued twice");
    command_buffer **end = &self->queue->line;
    while (*end)
        end = &(*end)->next;
    *end = retain(self);
    self->status = ENQUEUED;
    return 0;
}

METHOD(commit, command_buffer) {
    check_no_encoder(self, "a commit");
    if (self->status == NOT_ENQUEUED)
        enqueue(self, NULL);
    self->status = COMMITTED;
    self->fault_of_work = sim_control.command_fault;
    sim_count.command_buffers++;
    for (command_buffer *first; (first = self->queue->line) && first->status == COMMITTED;) {
        self->queue->line = first->next;
        schedule(first);
    }
    return 0;
}

METHOD(wait_until_completed, command_buffer) {
    if (self->status < COMMITTED)
        gpu_forbid("a wait for a command buffer that is not committed may never end");
    sim_count.waits += self->status < COMPLETED;
    while (self->status == COMMITTED)
        run_to_a_notification();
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

METHOD(add_completed_handler, command_buffer) {
    const block *given = next_block(arguments);
    step *added = add_step(self, given->descriptor->size);
    added->does = HANDLER;
    memcpy(added + 1, given, given->descriptor->size);
    return 0;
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
                                             {"addCompletedHandler:", add_completed_handler},
                                             {"enqueue", enqueue},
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
    made->device = self->device;
    return (uintptr_t)autorelease(made);
}

METHOD(device_of, queue) {
    return (uintptr_t)device_numbered(self->device);
}

/* Nobody can wait for this work any more, and a real GPU would get to it. */
static void dispose_queue(void *self) {
    while (((queue *)self)->line)
        run_to_a_notification();
    for (command_buffer *batch = running; batch;) {
        if (batch->queue == self) {
            run_to(batch->end);
            batch = running;
        } else {
            batch = batch->next;
        }
    }
}

static const kind queue_kind = {
    "MTLCommandQueue", sizeof(queue),
    (const binding[]){{"commandBuffer", new_command_buffer}, {"device", device_of}, {0}},
    dispose_queue};

uintptr_t new_queue(void *self, va_list *arguments) {
    (void)arguments;
    static uint64_t queues_made;
    queue *made = new_object(&queue_kind);
    made->device = ((device *)self)->number;
    made->number = ++queues_made;
    return (uintptr_t)made;
}
