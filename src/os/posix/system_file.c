/* A program may close a descriptor and count on getting it again, or choose one for dup2. So beside
 * other threads, a file is opened by an *errand*: a brief thread with its own table of descriptors.
 * It is no pthread, whose start allocates and takes the loader's locks. It borrows the
 * thread-local variables of its caller, which waits meanwhile with all signals blocked. */
#include "os/system_file.h"

#ifdef __linux__

#include "os/sizes.h"
#include "os/tasks.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not every C library's headers name these. */
#define WAIT_ON_FUTEX 0
#define CALL_TO_CLOSE_RANGE 436
#define UNSHARE_BEFORE_CLOSING 2

#define STACK_BYTES (64 * EBB_KIB)

/* An errand that has ended must not be counted as a thread, but a debugger may keep it for long. */
#define MOST_YIELDS 1000

/* Sandboxes and emulators allow the flags of a pthread, and few others. */
#define AS_A_PTHREAD                                                                    \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
     CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

#ifdef __GLIBC__
/* TSan takes a call of `clone` by that name for a fork. */
int start_thread(int (*run)(void *), void *stack, int flags, void *argument,
                 ...) __asm__("__clone");
#else
#define start_thread clone
#endif

typedef struct {
    const char *path;
    ebb_file_reader *reader;
    void *context;
} reading;

/* The C library's wrappers could cancel the thread, and TSan would mistake the descriptor. */
static void read_file(const reading *job) {
    const long file = syscall(SYS_openat, AT_FDCWD, job->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    job->reader((int)file, job->context);
    syscall(SYS_close, file);
}

size_t ebb_os_read_at(int file, size_t offset, void *bytes, size_t size) {
    const long length = syscall(SYS_pread64, file, bytes, size, offset);
    return length > 0 ? (size_t)length : 0;
}

static int run_errand(void *job) {
    if (syscall(CALL_TO_CLOSE_RANGE, 0, ~0U, UNSHARE_BEFORE_CLOSING) != 0)
        syscall(SYS_unshare, CLONE_FILES);
    read_file(job);
    return 0;
}

/* This one needs no room under `ulimit -v`. Only errands that overlap map another. */
static _Alignas(16) char usual_stack[STACK_BYTES];
static atomic_flag is_usual_stack_taken = ATOMIC_FLAG_INIT;

static char *take_stack(void) {
    return atomic_flag_test_and_set(&is_usual_stack_taken)
               ? mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
               : usual_stack;
}

static void give_back_stack(char *stack) {
    if (stack == usual_stack)
        atomic_flag_clear(&is_usual_stack_taken);
    else
        munmap(stack, STACK_BYTES);
}

/* False if no thread can be started. */
static bool send_errand(reading *job) {
    char *stack = take_stack();
    if (stack == MAP_FAILED)
        return false;
    const uint64_t all = UINT64_MAX; /* pthread_sigmask would leave out the C library's own. */
    uint64_t callers;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &callers, sizeof all);
    pid_t running = 0;
    const pid_t id =
        start_thread(run_errand, stack + STACK_BYTES, AS_A_PTHREAD, job, &running, NULL, &running);
    while (id > 0 && __atomic_load_n(&running, __ATOMIC_ACQUIRE) != 0)
        syscall(SYS_futex, &running, WAIT_ON_FUTEX, id, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &callers, NULL, sizeof all);
    give_back_stack(stack);
    for (int yields = 0; yields < MOST_YIELDS && ebb_os_has_thread(id); yields++)
        sched_yield();
    return id > 0;
}

void ebb_os_with_file(const char *path, ebb_file_reader *reader, void *context) {
    reading job = {path, reader, context};
    if (!EBB_HAS_HAD_THREADS || ebb_os_thread_count() == 1 || !send_errand(&job))
        read_file(&job);
}

#else

/* Other systems show none of these files. */
void ebb_os_with_file(const char *path, ebb_file_reader *reader, void *context) {
    (void)path, (void)reader, (void)context;
}

size_t ebb_os_read_at(int file, size_t offset, void *bytes, size_t size) {
    (void)file, (void)offset, (void)bytes, (void)size;
    return 0;
}

#endif

typedef struct {
    char *chars;
    size_t size;
} text_buffer;

static void read_start(int file, void *context) {
    const text_buffer *text = context;
    text->chars[ebb_os_read_at(file, 0, text->chars, text->size - 1)] = '\0';
}

bool ebb_os_read_text(const char *path, char *text, size_t size) {
    text[0] = '\0';
    ebb_os_with_file(path, read_start, &(text_buffer){text, size});
    return text[0] != '\0';
}
