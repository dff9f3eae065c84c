/* Running the groups of a launch, so that a missing barrier gives a wrong answer.
 *
 * An item runs alone until its next barrier, on a stack of its own. Neighbouring groups take their
 * items in opposite orders, and shared memory starts as NaN in each. So an item that reads
 * another's write with no barrier between them sees that poison, or an old value, in every other
 * group.
 *
 * No sanitizer may see this file, since it changes stacks without telling them. */
#include "sim/gpu.h"

#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define MAX_ITEMS 1024
#define STACK_BYTES ((size_t)256 << 10)

/* swapcontext makes a system call, and a reduction meets millions of barriers. */
#ifdef __x86_64__
typedef void *resume_point[5];
#define MARK(point) __builtin_setjmp(point)
#define RESUME(point) __builtin_longjmp(point, 1)
#else
typedef jmp_buf resume_point;
#define MARK(point) _setjmp(point)
#define RESUME(point) _longjmp(point, 1)
#endif

typedef struct {
    resume_point point;
    bool has_stack;
    bool is_at_barrier; /* Else it has ended. */
    int item;
} fiber;

/* The simulated GPU runs one kernel at a time. */
static fiber fibers[MAX_ITEMS];
static fiber *running; /* NULL while items run on the caller's stack. */
static resume_point scheduler;
static const gpu_kernel *kernel;
static void **arguments;

__attribute__((noinline, noreturn)) static void resume(resume_point point) {
    RESUME(point);
}

__attribute__((noinline)) static void yield(bool is_at_barrier) {
    running->is_at_barrier = is_at_barrier;
    if (!MARK(running->point))
        resume(scheduler);
}

static void run_fiber(void) {
    for (;;) {
        kernel->run_items(arguments, running->item, 1, 0);
        yield(false);
    }
}

static void start_fiber(fiber *new_one) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_size = STACK_BYTES;
    context.uc_stack.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (context.uc_stack.ss_sp == MAP_FAILED)
        gpu_forbid("the host has no room for an item's stack");
    makecontext(&context, run_fiber, 0);
    new_one->has_stack = true;
    setcontext(&context);
}

/* Runs an item until it ends or comes to a barrier, and tells whether it came to one. */
__attribute__((noinline)) static bool take_turn(int fiber_number, int item) {
    running = &fibers[fiber_number];
    running->item = item;
    if (!MARK(scheduler)) {
        if (!running->has_stack)
            start_fiber(running);
        resume(running->point);
    }
    bool is_at_barrier = running->is_at_barrier;
    running = NULL;
    return is_at_barrier;
}

static void refuse_divergence(void) {
    gpu_forbid("some items of a group came to a barrier, and others ended");
}

static void barrier(void) {
    unsigned item[3];
    if (!running)
        refuse_divergence();
    memcpy(item, kernel->place->item, sizeof item);
    yield(true);
    memcpy(kernel->place->item, item, sizeof item);
}

static void run_group(int items, bool goes_backwards) {
    const int first = goes_backwards ? items - 1 : 0;
    const int step = goes_backwards ? -1 : 1;
    if (kernel->shared_start)
        memset(kernel->shared_start, 0xff, (size_t)(kernel->shared_end - kernel->shared_start));
    bool waits = take_turn(0, first);
    if (!waits) {
        kernel->run_items(arguments, first + step, items - 1, step);
        return;
    }
    for (;; waits = take_turn(0, first)) {
        for (int i = 1; i < items; i++)
            if (take_turn(i, first + i * step) != waits)
                refuse_divergence();
        if (!waits)
            return;
    }
}

void gpu_run_groups(const gpu_kernel *launched, void **given, const gpu_grid *grid) {
    kernel = launched;
    arguments = given;
    unsigned *group = kernel->place->group;
    kernel->place->barrier = barrier;
    memcpy(kernel->place->sides, grid->group, sizeof grid->group);
    /* Backwards, because a GPU promises no order. */
    for (group[2] = grid->end[2]; group[2]-- > grid->first[2];)
        for (group[1] = grid->end[1]; group[1]-- > grid->first[1];)
            for (group[0] = grid->end[0]; group[0]-- > grid->first[0];)
                run_group((int)(grid->group[0] * grid->group[1] * grid->group[2]),
                          (group[0] + group[1] + group[2]) % 2 == 0);
}
