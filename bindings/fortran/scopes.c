/* Opens and closes the scopes of Fortran variables. Those end in any order, and saved and private
 * ones never do. So each thread lists its scopes, oldest first, by the addresses of their
 * variables.
 *
 * A scope that ends under a newer one is *buried*, and its bytes stay until that one has closed.
 * Nothing more opens on that pool meanwhile, or two variables that are reopened in turn would keep
 * it from ever emptying. New scopes go to a *spare* pool. */
#include "variables.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Of one thread, open at once. */
#define MOST_PRIVATE_SCOPES 64

typedef struct {
    const scope_variable *variable;
    ebb_scope scope;
    bool is_private; /* The variable was never initialised, so it will never be finalised. */
    bool covers;     /* A buried scope lies under this one. */
} entry;

typedef struct spare {
    ebb_pool *pool;
    struct spare *next;
} spare;

/* What a thread's exit frees. Windows and macOS may have reset `own` by then. */
typedef struct {
    entry *entries;
    spare *spares;
} belongings;

typedef struct {
    entry *entries;
    size_t count;
    size_t capacity;
    /* Below this count, an initialised variable opens with no search for a vanished one at its
     * address. Scopes that leak soon raise the count to it. It is 0 while a scope is buried. */
    size_t unsearched;
    size_t covering;  /* How many entries cover a buried scope. */
    belongings *kept; /* NULL until the first scope opens. */
    bool has_limit;
    size_t limit;
} thread_scopes;

static __thread thread_scopes own;

/* In a shared library, finding `own` takes a call. This keeps the compiler from repeating it. */
static inline thread_scopes *own_scopes(void) {
    thread_scopes *scopes = &own;
    __asm__("" : "+r"(scopes));
    return scopes;
}

/* Not the address itself, which a private variable could find among the rubbish on the stack. */
static inline uintptr_t open_mark(const scope_variable *variable) {
    return ~(uintptr_t)variable;
}

static pthread_key_t exit_key;
static bool has_exit_key;

__attribute__((noreturn, cold)) static void stop(const char *message) {
    fprintf(stderr, "ebbpool: %s\n", message);
    abort();
}

static void *must_have(void *memory) {
    if (!memory)
        stop("cannot open a scope: the host is out of memory");
    return memory;
}

static void end_thread(void *its_belongings) {
    belongings *kept = its_belongings;
    for (spare *each = kept->spares, *next; each; each = next) {
        next = each->next;
        ebb_pool_reset(each->pool);
        ebb_pool_destroy(each->pool);
        free(each);
    }
    free(kept->entries);
    free(kept);
    own = (thread_scopes){0};
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

/* Threads may outlast a plug-in that has this code. */
__attribute__((destructor)) static void delete_exit_key(void) {
    if (has_exit_key)
        pthread_key_delete(exit_key);
}

static void make_room(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (own.count < own.capacity)
        return;
    own.capacity = own.capacity ? 2 * own.capacity : 64;
    own.entries = must_have(realloc(own.entries, own.capacity * sizeof *own.entries));
    if (!own.kept)
        own.kept = must_have(calloc(1, sizeof *own.kept));
    own.kept->entries = own.entries;
    pthread_once(&once, create_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, own.kept);
}

static entry *find(const scope_variable *variable) {
    for (size_t i = own.count; i-- > 0;)
        if (own.entries[i].variable == variable)
            return &own.entries[i];
    return NULL;
}

static void end_entry(entry *ended) {
    const ebb_scope scope = ended->scope;
    own.covering -= ended->covers;
    const entry *end = &own.entries[--own.count];
    memmove(ended, ended + 1, (size_t)(end - ended) * sizeof *ended);
    entry *newer = ended;
    while (newer < end && newer->scope.pool != scope.pool)
        newer++;
    if (newer < end && !newer->covers && ebb_scope_is_open(scope)) {
        newer->covers = true;
        own.covering++;
        own.unsearched = 0;
    }
    ebb_internal_end_guard(scope);
}

/* Lets go of the scope that was opened at this variable's address, if there is one. */
__attribute__((noinline)) static void release(const scope_variable *variable, uintptr_t mark) {
    const bool claims_a_scope = mark == open_mark(variable);
    entry *found = find(variable);
    if (!found && claims_a_scope)
        stop("an ebb_scope that one thread opened is being opened or closed by another. Declare it "
             "in a block inside the parallel region, or make it private or threadprivate");
    if (!found)
        return;
    if (!claims_a_scope && !found->is_private && ebb_scope_is_open(found->scope))
        stop("an ebb_scope variable has vanished while it was open. Call ebb_rewind on a private "
             "or firstprivate one before its region ends, and on any before an exception passes "
             "it. Pass a scope as an argument, and not as a function's result");
    end_entry(found);
}

static inline void close_variable(scope_variable *variable, uintptr_t new_mark) {
    thread_scopes *scopes = own_scopes();
    const uintptr_t mark = variable->mark;
    const size_t last = scopes->count - 1;
    variable->scope.pool = NULL;
    variable->mark = new_mark;
    if (EBB_INTERNAL_LIKELY(mark == open_mark(variable) && last < scopes->unsearched &&
                            scopes->entries[last].variable == variable &&
                            ebb_internal_pop(scopes->entries[last].scope)))
        scopes->count = last;
    else if (mark != INITIALISED)
        release(variable, mark);
}

static bool was_initialised(const scope_variable *variable) {
    return variable->mark == INITIALISED || variable->mark == open_mark(variable);
}

void ebb_internal_fortran_rewind(scope_variable *variable) {
    close_variable(variable, was_initialised(variable) ? INITIALISED : 0);
}

/* Leaves no mark behind for a private variable to inherit. */
void ebb_internal_fortran_end(scope_variable *variable) {
    close_variable(variable, 0);
}

static bool has_buried(const ebb_pool *pool) {
    for (size_t i = 0; own.covering > 0 && i < own.count; i++)
        if (own.entries[i].covers && own.entries[i].scope.pool == pool)
            return true;
    return false;
}

static spare *create_spare(void) {
    ebb_pool *pool = ebb_pool_create("cpu");
    if (!pool)
        return NULL;
    if (own.has_limit)
        ebb_pool_set_limit(pool, own.limit);
    spare *made = must_have(malloc(sizeof *made));
    *made = (spare){pool, NULL};
    return made;
}

/* Gives NULL after a failure. */
static ebb_pool *choose_pool(const scope_variable *beside) {
    if (beside && !beside->scope.pool)
        return NULL;
    ebb_pool *pool = beside ? ebb_pool_twin(beside->scope.pool) : ebb_internal_get_cpu_pool();
    if (!beside && !ebb_internal_has_batch(pool))
        pool = ebb_local_pool("cpu");
    for (spare **next = &own.kept->spares;
         has_buried(pool) || (beside && pool == beside->scope.pool); next = &(*next)->next) {
        if (!*next)
            *next = create_spare();
        if (!*next)
            return NULL;
        pool = beside ? ebb_pool_twin((*next)->pool) : (*next)->pool;
    }
    return pool;
}

/* A site is put into words only once the inline path has declined. */
static ebb_scope open_on(ebb_pool *pool, int may_fail, const fortran_site *site) {
    if (EBB_INTERNAL_POOLED && ebb_internal_can_push(pool))
        return ebb_internal_push(pool);
    const site_text text = text_of(site);
    return may_fail ? ebb_internal_try_open(pool, text.chars) : ebb_internal_open(pool, text.chars);
}

static inline void enter(thread_scopes *scopes, scope_variable *variable, ebb_scope scope,
                         bool is_private) {
    scopes->entries[scopes->count++] =
        (entry){variable, ebb_internal_begin_guard(scope), is_private, false};
    *variable = (scope_variable){scope, is_private ? 0 : open_mark(variable)};
}

static inline bool needs_no_search(const thread_scopes *scopes, const scope_variable *variable) {
    return variable->mark == INITIALISED && scopes->count < scopes->unsearched;
}

/* A private variable that is never rewound is found again only if it lies at the same address. */
static void check_private_scopes(void) {
    int count = 0;
    for (size_t i = 0; i < own.count; i++)
        count += own.entries[i].is_private;
    if (count >= MOST_PRIVATE_SCOPES)
        stop("private ebb_scope variables keep being left open. Call ebb_rewind on each before its "
             "region ends, or declare it in a block inside the region");
}

/* `beside` and `site` may be NULL. */
__attribute__((noinline)) void ebb_internal_fortran_open_at(scope_variable *variable,
                                                            const scope_variable *beside,
                                                            int may_fail,
                                                            const fortran_site *site) {
    if (variable->mark != INITIALISED)
        ebb_internal_fortran_rewind(variable);
    else if (!needs_no_search(&own, variable))
        release(variable, INITIALISED);
    if (!was_initialised(variable))
        check_private_scopes();
    make_room();
    const ebb_scope scope = open_on(choose_pool(beside), may_fail, site);
    if (scope.pool)
        enter(&own, variable, scope, !was_initialised(variable));
    if (own.covering == 0 && own.unsearched < own.count)
        own.unsearched = own.count;
}

/* False where the inline path must make a call to find the thread's pool. The usual path tests
 * this first, and so saves no registers for that call. */
static inline bool finds_its_pool_directly(void) {
    return EBB_INTERNAL_LIKELY(ebb_internal_cpu_pool_offset);
}

void ebb_internal_fortran_open(scope_variable *variable) {
    thread_scopes *scopes = own_scopes();
    if (EBB_INTERNAL_LIKELY(EBB_INTERNAL_POOLED && needs_no_search(scopes, variable) &&
                            finds_its_pool_directly() &&
                            ebb_internal_has_batch(ebb_internal_get_cpu_pool())))
        enter(scopes, variable, ebb_internal_push(ebb_internal_get_cpu_pool()), false);
    else
        ebb_internal_fortran_open_at(variable, NULL, false, NULL);
}

/* To Fortran, the spare pools are part of the thread's own. */

static const spare *spares_of(const ebb_pool *pool) {
    return own.kept && pool == ebb_internal_get_cpu_pool() ? own.kept->spares : NULL;
}

uint64_t ebb_internal_fortran_stat(ebb_pool *pool, ebb_stat stat) {
    uint64_t total = ebb_pool_stat(pool, stat);
    for (const spare *each = spares_of(pool); each; each = each->next)
        total += ebb_pool_stat(each->pool, stat);
    return total;
}

ebb_status ebb_internal_fortran_trim(ebb_pool *pool) {
    ebb_status status = ebb_pool_trim(pool);
    for (const spare *each = spares_of(pool); each && status == EBB_OK; each = each->next)
        status = ebb_pool_trim(each->pool);
    return status;
}

ebb_status ebb_internal_fortran_set_limit(ebb_pool *pool, size_t bytes) {
    ebb_status status = ebb_pool_set_limit(pool, bytes);
    for (const spare *each = spares_of(pool); each && status == EBB_OK; each = each->next)
        status = ebb_pool_set_limit(each->pool, bytes);
    if (status == EBB_OK && pool == ebb_internal_get_cpu_pool()) {
        own.has_limit = true;
        own.limit = bytes;
    }
    return status;
}
