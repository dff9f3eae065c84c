/* Loading, messages, reference counts and autorelease pools.
 *
 * The library is preloaded, and answers dlopen for macOS's paths. objc_msgSend is variadic here,
 * which on Linux receives integers and structs just as the typed call passes them. */
#include "sim/metal/face.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FRAMEWORK(name) "/System/Library/Frameworks/" name ".framework/" name

/* The dead are kept for a while, so that a message to one is caught. */
#define ZOMBIES 4096

typedef struct pool {
    object base;
    struct pool *outer;
    size_t count;
    void *objects[64];
} pool;

static const char *const paths[] = {"/usr/lib/libobjc.A.dylib", FRAMEWORK("Foundation"),
                                    FRAMEWORK("CoreGraphics"), FRAMEWORK("Metal"), NULL};
static _Atomic bool is_loaded[4];
/* Recursive, because a completed handler runs under it and sends messages. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool is_forked;
static _Thread_local pool *innermost;

static void note_fork(void) {
    is_forked = true;
}

void *dlopen(const char *file, int mode) {
    void *(*real)(const char *, int) = __extension__(__typeof__(real)) dlsym(RTLD_NEXT, "dlopen");
    for (int i = 0; file && paths[i]; i++) {
        Dl_info self;
        if (strcmp(file, paths[i]) != 0 || !dladdr(&lock, &self))
            continue;
        pthread_atfork(NULL, NULL, note_fork);
        is_loaded[i] = true;
        return real(self.dli_fname, mode);
    }
    return real(file, mode);
}

bool face_has_loaded(const char *framework) {
    for (int i = 0; paths[i]; i++)
        if (strstr(paths[i], framework))
            return is_loaded[i];
    return false;
}

void face_lock(void) {
    if (is_forked)
        gpu_forbid("a forked child used Objective-C");
    pthread_mutex_lock(&lock);
}

void face_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void *new_object(const kind *of) {
    object *made = gpu_zeroed(of->size);
    *made = (object){.is = of, .references = 1};
    sim_count.live_objects++;
    return made;
}

void *retain(void *any) {
    ((object *)any)->references++;
    return any;
}

void release(void *any) {
    static void *zombies[ZOMBIES];
    static size_t deaths;
    object *released = any;
    if (released->references == 0)
        gpu_forbid("a %s was released once too often", released->is->name);
    if (--released->references > 0)
        return;
    if (released->is->dispose)
        released->is->dispose(released);
    sim_count.live_objects--;
    free(zombies[deaths % ZOMBIES]);
    zombies[deaths++ % ZOMBIES] = released;
}

void *autorelease(void *any) {
    if (!innermost)
        gpu_forbid("a %s leaks, since the thread has no pool", ((object *)any)->is->name);
    if (innermost->count == sizeof innermost->objects / sizeof *innermost->objects)
        gpu_forbid("an autorelease pool keeps growing");
    return innermost->objects[innermost->count++] = any;
}

void *expect(void *any, const kind *of) {
    const object *given = any;
    if (!given || given->is != of || given->references == 0 || given->awaits_init)
        gpu_forbid("an argument is no live %s", of->name);
    return any;
}

uintptr_t initialise(void *self, va_list *arguments) {
    (void)arguments;
    return (uintptr_t)self;
}

METHOD(init_pool, pool) {
    self->outer = innermost;
    return (uintptr_t)(innermost = self);
}

METHOD(drain, pool) {
    if (self != innermost)
        gpu_forbid("a pool was drained that is not the thread's innermost");
    innermost = self->outer;
    while (self->count > 0)
        release(self->objects[--self->count]);
    release(self);
    return 0;
}

static const kind pool_kind = {"NSAutoreleasePool", sizeof(pool),
                               (const binding[]){{"init", init_pool}, {"drain", drain}, {0}}, NULL};

static method *find_method(const kind *of, const char *selector) {
    if (sim_control.old_macos && strncmp(selector, "setMath", 7) == 0)
        return NULL;
    for (const binding *known = of->methods; known->selector; known++)
        if (strcmp(known->selector, selector) == 0)
            return known->run;
    return NULL;
}

void *objc_getClass(const char *name) {
    static object classes[] = {{&pool_kind, 1, .is_class = true},
                               {&string_kind, 1, .is_class = true},
                               {&options_kind, 1, .is_class = true},
                               {&listener_kind, 1, .is_class = true}};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strcmp(classes[i].is->name, name) == 0)
            return face_has_loaded(name[0] == 'N' ? "Foundation" : "Metal") ? &classes[i] : NULL;
    return NULL;
}

/* As in the real runtime, a selector is a lasting copy of its name. */
const char *sel_registerName(const char *name) {
    static char *names[128];
    face_lock();
    char **slot = names;
    while (*slot && strcmp(*slot, name) != 0)
        slot++;
    const char *selector = *slot = *slot ? *slot : strdup(name);
    face_unlock();
    return selector;
}

static uintptr_t deliver(object *self, const char *selector, va_list *arguments) {
    if (self->references == 0)
        gpu_forbid("%s was sent to a dead %s", selector, self->is->name);
    if (self->is_class && strcmp(selector, "alloc") == 0) {
        object *made = new_object(self->is);
        made->awaits_init = true;
        return (uintptr_t)made;
    }
    if (self->is_class || self->awaits_init != (strncmp(selector, "init", 4) == 0))
        gpu_forbid("%s came out of turn, for a %s", selector, self->is->name);
    self->awaits_init = false;
    method *own = find_method(self->is, selector);
    if (own)
        return own(self, arguments);
    if (strcmp(selector, "retain") == 0)
        return (uintptr_t)retain(self);
    if (strcmp(selector, "respondsToSelector:") == 0)
        return find_method(self->is, NEXT(const char *)) != NULL;
    if (strcmp(selector, "release") != 0)
        gpu_forbid("a %s does not know the selector %s", self->is->name, selector);
    release(self);
    return 0;
}

uintptr_t objc_msgSend(void *self, const char *selector, ...) {
    if (!self)
        return 0;
    va_list arguments;
    va_start(arguments, selector);
    face_lock();
    uintptr_t result = deliver(self, selector, &arguments);
    face_unlock();
    va_end(arguments);
    return result;
}
