/* The simulated GPU's Metal face: an Objective-C runtime that knows only what Apple documents for
 * a few classes. It shares no declaration with the back end. One lock covers all of it. */
#ifndef SIM_METAL_FACE_H
#define SIM_METAL_FACE_H

#include "sim/gpu.h"

#include <stdarg.h>

#define BUFFER_SLOTS 31

typedef struct object object;

/* Reads its arguments as the real method would, and gives its result in a register's worth. */
typedef uintptr_t method(void *self, va_list *arguments);

typedef struct {
    const char *selector;
    method *run;
} binding;

typedef struct {
    const char *name;
    size_t size;
    const binding *methods; /* Ends with a null one. */
    void (*dispose)(void *self);
} kind;

/* Every object starts with this. */
struct object {
    const kind *is;
    int references; /* 0 once it is dead. */
    bool is_class;
    bool awaits_init;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the second argument is a type. */
#define METHOD(name, type)                                         \
    static uintptr_t name##_of(type *self, va_list *arguments);    \
    static uintptr_t name(void *self, va_list *arguments) {        \
        return name##_of(self, arguments);                         \
    }                                                              \
    static uintptr_t name##_of(__attribute__((unused)) type *self, \
                               __attribute__((unused)) va_list *arguments)
/* NOLINTEND(bugprone-macro-parentheses) */
#define NEXT(type) va_arg(*arguments, type)
#define NEXT_OBJECT(of) expect(NEXT(void *), &(of))

/* runtime.c */
void face_lock(void);
void face_unlock(void);
bool face_has_loaded(const char *framework);
void *new_object(const kind *of);
void *retain(void *any);
void release(void *any);
void *autorelease(void *any);
void *expect(void *any, const kind *of);
uintptr_t initialise(void *self, va_list *arguments);

/* foundation.c. What the functions give is owned. */
typedef struct {
    object base;
    char *text;
} string;

typedef struct {
    object base;
    size_t count;
    void *items[SIM_DEVICES];
} array;

extern const kind string_kind, array_kind;
string *new_string(const char *text);
void *new_error(long number, const char *words);

/* device.c */
typedef struct {
    object base;
    int number;
} device;

/* Where the latest pass of one queue that uses a buffer ends. */
typedef struct last_use {
    struct last_use *next;
    uint64_t queue_number;
    gpu_mark mark;
} last_use;

typedef struct {
    object base;
    int device;
    uintptr_t address;
    size_t length;
    last_use *last_uses;
    int unretained_uses; /* By command buffers that are unfinished. */
    unsigned long options;
    void **weak_reference;
} buffer;

extern const kind buffer_kind;
device *device_numbered(int number);

/* shaders.c */
typedef struct {
    object base;
    int device;
    const gpu_kernel *kernel;
} pipeline;

extern const kind options_kind, pipeline_kind;
method new_library, new_pipeline;

/* Unless its entry asks for more, every kernel is taken to need many registers. */
static inline unsigned max_group_items_of(const pipeline *built) {
    return built->kernel->max_group_items ? built->kernel->max_group_items : 192;
}

/* queues.c */
typedef struct step step;
typedef struct encoder encoder;
typedef struct queue queue;

typedef struct command_buffer {
    object base;
    queue *queue;
    int device;
    encoder *open;
    step *first, *last;
    unsigned status;
    long fault_of_work; /* The control `command_fault`, as it was at the commit. */
    long fault;         /* The code that it will fail with. */
    gpu_mark end;
    struct command_buffer *next; /* In its queue's line, and then among those that are running. */
} command_buffer;

extern const kind listener_kind;
method new_queue, new_event;

/* These last until the command buffer has finished. */
void add_work(command_buffer *batch, gpu_work work);
void keep(command_buffer *batch, void *any);

/* The next work counts as a user of the buffer, which the command buffer does not retain. */
void declare_use(command_buffer *batch, buffer *used);

/* encoders.c. Gives an autoreleased one. */
encoder *open_encoder(command_buffer *batch, bool is_blit);

#endif
