/* The inline path of <ebbpool/scope.h>. Nothing here is for programs to use, and its layouts and
 * constants are tied to the library's soname.
 *
 * The inline path only serves a warm CPU pool in mode fast. Everything else (growth, the peak,
 * devices, the other modes, misuse) fails a test that it makes anyway, and goes to the library. */
#ifndef EBBPOOL_INTERNAL_INLINE_H
#define EBBPOOL_INTERNAL_INLINE_H

#ifndef EBBPOOL_SCOPE_H
#error "include <ebbpool.h>"
#endif

/* Never defined. With a type of its own, a thread's mark is not read again after each store. */
typedef const struct ebb_internal_thread *ebb_internal_thread_mark;

/* One for each depth. A frame keeps its own cursor, so a rewind has none to restore. Generations
 * are unique within a pool, so one comparison shows that a scope is both open and innermost. */
typedef struct ebb_internal_frame {
    ebb_internal_lifetime lifetime;
    uintptr_t cursor;          /* Where the next array goes. On the CPU it is an address. */
    uint64_t guard_generation; /* Of the last scope here that was a guard's. */
    /* The stack's thread, or NULL to send the rewind to the library, but not the acquires. */
    ebb_internal_thread_mark closing_thread;
} ebb_internal_frame;

/* The first member of every pool. */
typedef struct ebb_internal_stack {
    ebb_internal_thread_mark thread; /* The one thread that may take the inline path, or NULL. */
    ebb_internal_frame *top;
    uintptr_t ceiling; /* Inline acquires must end below this. 0 turns them all away. */
    struct ebb_internal_block *block;
    uintptr_t block_start; /* The cursor at the block's first byte. */
} ebb_internal_stack;

/* The library hands each frame a batch of generations. These bits are 0 in a frame that has used
 * up its batch or never had one, which is also when the pool looks for idle memory. */
#define EBB_INTERNAL_BATCH_MASK (255 * EBB_INTERNAL_GENERATION_STEP)

typedef enum ebb_internal_intent {
    EBB_INTERNAL_MUST,
    EBB_INTERNAL_TRY,
    EBB_INTERNAL_ZEROS,
    EBB_INTERNAL_ONES
} ebb_internal_intent;

/* Cold to callers, to keep the calls out of their hot code. Not to the library, where gcc would
 * optimise them for size, and where they are the usual path for devices. */
#ifdef EBB_INTERNAL_LIBRARY
#define EBB_INTERNAL_SLOW EBB_INTERNAL_API
#else
#define EBB_INTERNAL_SLOW EBB_INTERNAL_API __attribute__((cold))
#endif

/* Hides the cold attribute from a call that is always made, as by ebb_zeros. Else the compiler
 * would take all the caller's later code to be cold too, and would not vectorise it. */
#define EBB_INTERNAL_WARMLY(function)                           \
    __extension__({                                             \
        __typeof__(&(function)) ebb_internal_hidden = function; \
        __asm__("" : "+r"(ebb_internal_hidden));                \
        ebb_internal_hidden;                                    \
    })

/* How far ebb_internal_cpu_pool lies from the thread pointer, if that is the same in all threads,
 * as it is in the shared library with glibc. Else 0. On Windows it is the offset in the thread's
 * block of thread-local data. */
EBB_INTERNAL_API ptrdiff_t ebb_internal_cpu_pool_offset;

/* ebb_internal_cpu_pool is never NULL: until the thread has a pool, it is a dummy pool that turns
 * every checkpoint away. */
#ifndef EBB_INTERNAL_HAS_THREAD_BLOCKS
EBB_INTERNAL_API __thread ebb_pool *ebb_internal_cpu_pool;
#else
/* A DLL cannot export a thread-local variable. A thread has one block of them for each module, so
 * the library publishes its module's number among those blocks. */
EBB_INTERNAL_API uint32_t ebb_internal_thread_block;

EBB_INTERNAL_INLINE ebb_pool **ebb_internal_find_cpu_pool(void) {
    char **blocks;
    __asm__("{movq %%gs:0x58, %0|mov %0, qword ptr gs:0x58}" : "=r"(blocks));
    void *variable = blocks[ebb_internal_thread_block] + ebb_internal_cpu_pool_offset;
    return EBB_INTERNAL_CAST(ebb_pool **, variable);
}
#define ebb_internal_cpu_pool (*ebb_internal_find_cpu_pool())
#endif

EBB_INTERNAL_SLOW ebb_scope ebb_internal_open_slowly(ebb_pool *pool, bool pooled, const char *site);
EBB_INTERNAL_SLOW ebb_scope ebb_internal_open_cpu_slowly(bool pooled, const char *site);
EBB_INTERNAL_SLOW ebb_scope ebb_internal_try_open_slowly(ebb_pool *pool, bool pooled,
                                                         const char *site);
EBB_INTERNAL_SLOW void ebb_internal_close_slowly(ebb_scope scope);
EBB_INTERNAL_SLOW void ebb_internal_leave_slowly(ebb_scope scope);
EBB_INTERNAL_SLOW void *ebb_internal_new_slowly(ebb_scope scope, ebb_dtype dtype, size_t count,
                                                ebb_internal_intent intent, const char *site);
EBB_INTERNAL_SLOW ebb_array ebb_internal_acquire_slowly(ebb_scope scope, ebb_dtype dtype, int rank,
                                                        const int64_t *dims,
                                                        ebb_internal_intent intent,
                                                        const void *site);
EBB_INTERNAL_API ebb_array ebb_internal_similar(ebb_scope scope, ebb_array model, const char *site);
EBB_INTERNAL_API ebb_array ebb_internal_resize(ebb_scope scope, ebb_array array, int64_t first_dim,
                                               ebb_internal_intent intent, const char *site);
EBB_INTERNAL_API void *ebb_internal_renew(ebb_scope scope, const void *pointer, ebb_dtype dtype,
                                          size_t old_count, size_t count,
                                          ebb_internal_intent intent, const char *site);

#ifdef EBB_NO_POOLING
#define EBB_INTERNAL_POOLED false
#else
#define EBB_INTERNAL_POOLED true
#endif

/* Where the compiler has __builtin_thread_pointer. */
#if defined(EBB_INTERNAL_HAS_STATIC_TLS) && !defined(__CUDACC__) && !defined(__NVCOMPILER) && \
    (defined(__aarch64__) || (defined(__x86_64__) && (__GNUC__ >= 11 || __clang_major__ >= 14)))
#define EBB_INTERNAL_THREAD_POINTER EBB_INTERNAL_CAST(char *, __builtin_thread_pointer())
#endif

/* An executable reads the variable directly. A user's shared library would make a call for it, so
 * it goes by the offset when there is one. Declaring the variable initial-exec would do the same,
 * but a plug-in that has ebbpool linked into it could then fail to load. */
EBB_INTERNAL_INLINE ebb_pool *ebb_internal_get_cpu_pool(void) {
#if defined(EBB_INTERNAL_THREAD_POINTER) && defined(__PIC__) && !defined(__PIE__)
    if (EBB_INTERNAL_LIKELY(ebb_internal_cpu_pool_offset)) {
        void *variable = EBB_INTERNAL_THREAD_POINTER + ebb_internal_cpu_pool_offset;
        return *EBB_INTERNAL_CAST(ebb_pool **, variable);
    }
    /* Else clang would merge the two loads, and make the call on both paths. */
    return *EBB_INTERNAL_CAST(ebb_pool *volatile *, &ebb_internal_cpu_pool);
#else
    return ebb_internal_cpu_pool;
#endif
}

/* Tells one thread from another. It must be the same under every compiler, so those that lack the
 * builtin, whose uses are merged, read the same register. */
EBB_INTERNAL_INLINE ebb_internal_thread_mark ebb_internal_this_thread(void) {
    ebb_internal_thread_mark thread;
#if defined(EBB_INTERNAL_HAS_THREAD_REGISTER) && defined(EBB_INTERNAL_THREAD_POINTER)
    thread = EBB_INTERNAL_POINTER(ebb_internal_thread_mark, EBB_INTERNAL_THREAD_POINTER);
#elif defined(EBB_INTERNAL_HAS_THREAD_REGISTER) && defined(__x86_64__)
    __asm__("{movq %%fs:0, %0|mov %0, qword ptr fs:0}" : "=r"(thread));
#elif defined(EBB_INTERNAL_HAS_THREAD_REGISTER) && defined(__aarch64__)
    __asm__("mrs %0, tpidr_el0" : "=r"(thread));
#elif defined(EBB_INTERNAL_HAS_THREAD_BLOCKS)
    __asm__("{movq %%gs:0x30, %0|mov %0, qword ptr gs:0x30}" : "=r"(thread));
#else
    thread = EBB_INTERNAL_POINTER(ebb_internal_thread_mark, &ebb_internal_cpu_pool);
#endif
    return thread;
}

EBB_INTERNAL_INLINE ebb_internal_stack *ebb_internal_stack_of(ebb_pool *pool) {
    return EBB_INTERNAL_POINTER(ebb_internal_stack *, pool);
}

EBB_INTERNAL_INLINE bool ebb_internal_serves_this_thread(ebb_pool *pool) {
    return pool && ebb_internal_stack_of(pool)->thread == ebb_internal_this_thread();
}

EBB_INTERNAL_INLINE bool ebb_internal_has_batch(ebb_pool *pool) {
    return ebb_internal_stack_of(pool)->top[1].lifetime.generation & EBB_INTERNAL_BATCH_MASK;
}

EBB_INTERNAL_INLINE bool ebb_internal_can_push(ebb_pool *pool) {
    return ebb_internal_serves_this_thread(pool) && ebb_internal_has_batch(pool);
}

EBB_INTERNAL_INLINE ebb_scope ebb_internal_push(ebb_pool *pool) {
    ebb_internal_frame *outer = ebb_internal_stack_of(pool)->top;
    ebb_scope scope;
    scope.pool = pool;
    scope.internal_generation = outer[1].lifetime.generation;
    outer[1].cursor = outer->cursor;
    ebb_internal_stack_of(pool)->top = outer + 1;
    return scope;
}

EBB_INTERNAL_INLINE ebb_scope ebb_internal_open(ebb_pool *pool, const char *site) {
    if (!EBB_INTERNAL_POOLED)
        return EBB_INTERNAL_WARMLY(ebb_internal_open_slowly)(pool, false, site);
    if (EBB_INTERNAL_LIKELY(ebb_internal_can_push(pool)))
        return ebb_internal_push(pool);
    return ebb_internal_open_slowly(pool, true, site);
}

EBB_INTERNAL_INLINE ebb_scope ebb_internal_try_open(ebb_pool *pool, const char *site) {
    if (EBB_INTERNAL_LIKELY(EBB_INTERNAL_POOLED && ebb_internal_can_push(pool)))
        return ebb_internal_push(pool);
    return EBB_INTERNAL_WARMLY(ebb_internal_try_open_slowly)(pool, EBB_INTERNAL_POOLED, site);
}

EBB_INTERNAL_INLINE ebb_scope ebb_internal_open_cpu(const char *site) {
    if (!EBB_INTERNAL_POOLED)
        return EBB_INTERNAL_WARMLY(ebb_internal_open_cpu_slowly)(false, site);
    ebb_pool *pool = ebb_internal_get_cpu_pool();
    if (EBB_INTERNAL_LIKELY(ebb_internal_has_batch(pool)))
        return ebb_internal_push(pool);
    return ebb_internal_open_cpu_slowly(true, site);
}

/* Also false once the library has set a flag in the generation, to be called at the rewind. */
EBB_INTERNAL_INLINE bool ebb_internal_is_top(ebb_scope scope) {
    return ebb_internal_serves_this_thread(scope.pool) &&
           ebb_internal_stack_of(scope.pool)->top->lifetime.generation == scope.internal_generation;
}

/* False if the library must close the scope. */
EBB_INTERNAL_INLINE bool ebb_internal_pop(ebb_scope scope) {
    if (!EBB_INTERNAL_LIKELY(scope.pool))
        return false;
    ebb_internal_frame *frame = ebb_internal_stack_of(scope.pool)->top;
    if (!EBB_INTERNAL_LIKELY(frame->closing_thread == ebb_internal_this_thread() &&
                             frame->lifetime.generation == scope.internal_generation))
        return false;
    ebb_internal_stack_of(scope.pool)->top = frame - 1;
    /* Atomic, as any thread may be asking whether an old array still lives. */
    __atomic_store_n(&frame->lifetime.generation,
                     scope.internal_generation + EBB_INTERNAL_GENERATION_STEP, __ATOMIC_RELAXED);
    return true;
}

EBB_INTERNAL_INLINE void ebb_internal_close(ebb_scope scope) {
    if (!ebb_internal_pop(scope))
        ebb_internal_close_slowly(scope);
}

/* The end of an EBB_SCOPE's block. Unlike a rewind, it leaves a newer guard its arrays. */
EBB_INTERNAL_INLINE void ebb_internal_leave(const ebb_scope *scope) {
    if (!ebb_internal_pop(*scope))
        ebb_internal_leave_slowly(*scope);
}

/* A *guard* is an object of C++ or Fortran that holds a scope. Objects end in any order, and are
 * sure to end. This marks the innermost scope, which has just opened, as a guard's. */
EBB_INTERNAL_INLINE ebb_scope ebb_internal_begin_guard(ebb_scope scope) {
    ebb_internal_stack_of(scope.pool)->top->guard_generation = scope.internal_generation;
    return scope;
}

/* The scope may have been rewound already. */
EBB_INTERNAL_INLINE void ebb_internal_end_guard(ebb_scope scope) {
    if (!ebb_internal_pop(scope) && ebb_scope_is_open(scope))
        ebb_internal_leave_slowly(scope);
}

/* Moves the cursor past an array, and gives the array's address. */
EBB_INTERNAL_INLINE bool ebb_internal_bump(ebb_scope scope, size_t bytes, uintptr_t *start) {
    /* Computed before any branch, so that the compiler does it once for arrays of one size. */
    size_t footprint = ebb_internal_footprint(bytes);
    if (!EBB_INTERNAL_LIKELY(ebb_internal_is_top(scope)))
        return false;
    ebb_internal_stack *stack = ebb_internal_stack_of(scope.pool);
    *start = stack->top->cursor;
    if (!EBB_INTERNAL_LIKELY(*start + footprint < stack->ceiling))
        return false;
    stack->top->cursor = *start + footprint;
    return true;
}

/* A count that is too high is clamped, which needs no branch, and then fails at the ceiling. */
EBB_INTERNAL_INLINE size_t ebb_internal_clamped_bytes(size_t count, size_t size) {
    size_t most = ebb_internal_max_count(size);
    return (count < most ? count : most) * size;
}

EBB_INTERNAL_INLINE void *ebb_internal_new(ebb_scope scope, ebb_dtype dtype, size_t count,
                                           ebb_internal_intent intent, const char *site) {
    size_t size = ebb_internal_size(dtype);
    uintptr_t start;
    if (!size || dtype == EBB_BIT || ebb_internal_alignment(dtype) > EBB_INTERNAL_CPU_ALIGNMENT)
        return EBB_INTERNAL_WARMLY(ebb_internal_new_slowly)(scope, dtype, count, intent, site);
    if (ebb_internal_bump(scope, ebb_internal_clamped_bytes(count, size), &start))
        return EBB_INTERNAL_POINTER(void *, start);
    return ebb_internal_new_slowly(scope, dtype, count, intent, site);
}

typedef ebb_array ebb_internal_fallback(ebb_scope scope, ebb_dtype dtype, int rank,
                                        const int64_t *dims, ebb_internal_intent intent,
                                        const void *site);

/* The site is whatever the fallback takes it to be. */
EBB_INTERNAL_INLINE ebb_array ebb_internal_acquire_or(ebb_scope scope, ebb_dtype dtype, int rank,
                                                      const int64_t *dims,
                                                      ebb_internal_intent intent, const void *site,
                                                      ebb_internal_fallback *slowly) {
    ebb_array shape;
    size_t bytes = 0;
    uintptr_t start;
    if (intent > EBB_INTERNAL_TRY || ebb_internal_alignment(dtype) > EBB_INTERNAL_CPU_ALIGNMENT)
        return EBB_INTERNAL_WARMLY(*slowly)(scope, dtype, rank, dims, intent, site);
    /* An empty array must not point at the block, which it would not keep from being released. */
    if (!EBB_INTERNAL_LIKELY(ebb_internal_lay_out(&shape, &bytes, dtype, rank, dims) &&
                             bytes > 0) ||
        !ebb_internal_bump(scope, bytes, &start)) {
        return slowly(scope, dtype, rank, dims, intent, site);
    }
    /* Field by field, so that each is stored once, in the caller's variable. Returning `shape`
     * makes gcc build it on the stack and copy it, at four times the cost. */
    const int64_t *n = shape.dims;
    const int64_t *step = shape.strides;
    ebb_internal_stack *stack = ebb_internal_stack_of(scope.pool);
    return EBB_INTERNAL_LITERAL(ebb_array){
        EBB_INTERNAL_POINTER(void *, start),
        dtype,
        {n[0], n[1], n[2], n[3], n[4], n[5]},
        {step[0], step[1], step[2], step[3], step[4], step[5]},
        rank,
        stack->block,
        start - stack->block_start,
        &stack->top->lifetime,
        scope.internal_generation,
    };
}

EBB_INTERNAL_INLINE ebb_array ebb_internal_acquire(ebb_scope scope, ebb_dtype dtype, int rank,
                                                   const int64_t *dims, ebb_internal_intent intent,
                                                   const char *site) {
    return ebb_internal_acquire_or(scope, dtype, rank, dims, intent, site,
                                   ebb_internal_acquire_slowly);
}

EBB_INTERNAL_INLINE ebb_array ebb_internal_acquire_list(ebb_scope scope, int count,
                                                        const int64_t *list,
                                                        ebb_internal_intent intent,
                                                        const char *site) {
    return ebb_internal_acquire(scope, EBB_INTERNAL_CAST(ebb_dtype, list[0]), count - 1, list + 1,
                                intent, site);
}

#define EBB_INTERNAL_GUARD(name) \
    EBB_INTERNAL_BAR_JUMPS(name) \
    const ebb_scope name __attribute__((cleanup(ebb_internal_leave), unused))
#define EBB_INTERNAL_NEW(scope, type, count, intent)                                         \
    EBB_INTERNAL_CAST(__typeof__(type) *, ebb_internal_new(scope, EBB_DTYPE_OF(type),        \
                                                           EBB_INTERNAL_CAST(size_t, count), \
                                                           intent, EBB_INTERNAL_SITE))
#define EBB_INTERNAL_RENEW(scope, pointer, old_count, count, intent)                           \
    EBB_INTERNAL_CAST(__typeof__(*(pointer)) *,                                                \
                      ebb_internal_renew(scope, pointer, EBB_DTYPE_OF(__typeof__(*(pointer))), \
                                         EBB_INTERNAL_CAST(size_t, old_count),                 \
                                         EBB_INTERNAL_CAST(size_t, count), intent,             \
                                         EBB_INTERNAL_SITE))
#define EBB_INTERNAL_ACQUIRE(scope, intent, ...) \
    ebb_internal_acquire_list(scope, EBB_INTERNAL_LIST(__VA_ARGS__), intent, EBB_INTERNAL_SITE)

/* Variadic, so that a compound literal's commas pass through as they would to the function. */
#define ebb_checkpoint(...) ebb_internal_open(__VA_ARGS__, EBB_INTERNAL_SITE)
#define ebb_try_checkpoint(...) ebb_internal_try_open(__VA_ARGS__, EBB_INTERNAL_SITE)
#define ebb_rewind(...) ebb_internal_close(__VA_ARGS__)
#define ebb_new_of(...) ebb_internal_new(__VA_ARGS__, EBB_INTERNAL_MUST, EBB_INTERNAL_SITE)
#define ebb_try_new_of(...) ebb_internal_new(__VA_ARGS__, EBB_INTERNAL_TRY, EBB_INTERNAL_SITE)
#define ebb_acquire_nd(...) ebb_internal_acquire(__VA_ARGS__, EBB_INTERNAL_MUST, EBB_INTERNAL_SITE)
#define ebb_try_acquire_nd(...) \
    ebb_internal_acquire(__VA_ARGS__, EBB_INTERNAL_TRY, EBB_INTERNAL_SITE)
#define ebb_zeros_nd(...) ebb_internal_acquire(__VA_ARGS__, EBB_INTERNAL_ZEROS, EBB_INTERNAL_SITE)
#define ebb_ones_nd(...) ebb_internal_acquire(__VA_ARGS__, EBB_INTERNAL_ONES, EBB_INTERNAL_SITE)
#define ebb_resize(...) ebb_internal_resize(__VA_ARGS__, EBB_INTERNAL_MUST, EBB_INTERNAL_SITE)
#define ebb_try_resize(...) ebb_internal_resize(__VA_ARGS__, EBB_INTERNAL_TRY, EBB_INTERNAL_SITE)
#define ebb_similar(...) ebb_internal_similar(__VA_ARGS__, EBB_INTERNAL_SITE)

#endif
