/* Habits of programs that are right on glibc, and that a preloaded malloc could break. The first
 * argument names one, and the second is the path of the library from habits_plugin.c. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define REQUIRE(condition) ((condition) ? (void)0 : _exit(10 + __LINE__ % 100))

/* Long enough for another thread to reach the lock at which it will wait. */
#define SETTLING_MICROSECONDS 30000

static const char *plugin_path;
static sem_t is_holding;

__attribute__((noinline)) static void *filled(size_t size) {
    void *memory = malloc(size);
    REQUIRE(memory);
    return memset(memory, 7, size);
}

static pthread_t start(void *(*function)(void *), void *argument) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void await_child(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void await_any_child(void) {
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void fork_and_allocate(void) {
    const pid_t child = fork();
    free(filled(3 * MIB));
    if (child == 0)
        _exit(fflush(NULL) != 0);
    await_child(child);
}

/* Forks. */

static void *allocate_with_a_stream(void *stream) {
    flockfile(stream);
    sem_post(&is_holding);
    usleep(2 * SETTLING_MICROSECONDS);
    free(filled(2 * MIB));
    funlockfile(stream);
    return NULL;
}

static void *flush_all(void *unused) {
    fflush(NULL);
    return unused;
}

static void fork_beside_stdio(void) {
    free(filled(MIB));
    const pthread_t holder = start(allocate_with_a_stream, tmpfile());
    sem_wait(&is_holding);
    const pthread_t flusher = start(flush_all, NULL);
    usleep(SETTLING_MICROSECONDS);
    fork_and_allocate();
    pthread_join(holder, NULL);
    pthread_join(flusher, NULL);
}

static void *allocate_with_a_mutex(void *mutex) {
    pthread_mutex_lock(mutex);
    sem_post(&is_holding);
    usleep(SETTLING_MICROSECONDS);
    free(filled(2 * MIB));
    pthread_mutex_unlock(mutex);
    return NULL;
}

/* The plug-in must be preloaded. */
static void fork_with_earlier_handlers(void) {
    free(filled(MIB));
    const pthread_t holder = start(allocate_with_a_mutex, dlsym(RTLD_DEFAULT, "taken_by_forks"));
    sem_wait(&is_holding);
    fork_and_allocate();
    pthread_join(holder, NULL);
}

/* The loader. */

static void first_request_while_loading(void) {
    setenv("ALLOCATES_WHILE_LOADING", "1", 1);
    REQUIRE(dlopen(plugin_path, RTLD_NOW));
}

static void deep_binding(void) {
    void *plugin = dlopen(plugin_path, RTLD_NOW | RTLD_DEEPBIND);
    bool (*copies)(char *) = __extension__(bool (*)(char *)) dlsym(plugin, "copies_by_the_library");
    char *text = filled(MIB);
    text[MIB - 1] = '\0';
    REQUIRE(copies(text));
    bool (*takes)(char *, size_t) =
        __extension__(bool (*)(char *, size_t)) dlsym(plugin, "takes_over");
    REQUIRE(takes(text, MIB));
}

static void free_by_a_handle_of_the_library(void) {
    void *library = dlopen("libc.so.6", RTLD_NOW);
    (__extension__(void (*)(void *)) dlsym(library, "free"))(filled(MIB));
}

static void only_the_library_allocates(void) {
    static char text[1 << 20];
    char *copy;
    memset(text, 'x', sizeof text - 1);
    REQUIRE(asprintf(&copy, "%s", text) > 0);
    free(strdup(copy));
    free(copy);
}

static void pending_dlerror(void) {
    REQUIRE(!dlerror() && !dlopen("/absent/library.so", RTLD_NOW));
    free(filled(MIB));
    const char *message = dlerror();
    REQUIRE(message && strstr(message, "/absent/library.so"));
    free(filled(2 * MIB));
    REQUIRE(!dlerror());
}

static void *allocate_while_cancelled(void *has_finished) {
    pthread_cancel(pthread_self());
    free(filled(20 * MIB));
    *(bool *)has_finished = true;
    pthread_testcancel();
    return NULL;
}

static void pending_cancellation(void) {
    bool has_finished = false;
    setrlimit(RLIMIT_AS, &(struct rlimit){4096 * MIB, 4096 * MIB});
    pthread_join(start(allocate_while_cancelled, &has_finished), NULL);
    REQUIRE(has_finished);
}

/* Descriptors. */

static void *allocate_ever_more(void *unused) {
    for (size_t size = 8 * MIB; size <= 16 * MIB; size += 2 * MIB)
        free(filled(size));
    return unused;
}

/* The kernel enlarges a full table for the next descriptor, and never shrinks it. */
static int size_of_table(int status) {
    char text[4096] = "";
    REQUIRE(pread(status, text, sizeof text - 1, 0) > 0 && strstr(text, "FDSize:"));
    return (int)strtol(strstr(text, "FDSize:") + strlen("FDSize:"), NULL, 10);
}

static void requests_take_no_descriptor(void) {
    const int status = open("/proc/self/status", O_RDONLY);
    const int size = size_of_table(status);
    for (int file = status; file < size - 1;)
        REQUIRE((file = dup(status)) >= 0);
    setrlimit(RLIMIT_AS, &(struct rlimit){4096 * MIB, 4096 * MIB});
    pthread_join(start(allocate_ever_more, NULL), NULL);
    REQUIRE(size_of_table(status) == size);
}

/* Signals. The cache maps memory under its lock, and the profiler reads the clock under its own. So
 * these two, which stand in front of the C library's, can raise a signal at the worst moment. */

static volatile sig_atomic_t should_interrupt;

static int interruption = SIGUSR1;

static void interrupt_if_asked(void) {
    if (!should_interrupt)
        return;
    should_interrupt = false;
    raise(interruption);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    interrupt_if_asked();
    return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    interrupt_if_asked();
    return (int)syscall(SYS_clock_gettime, clock_id, tp);
}

static char *fields[4];

static void allocate_until_interrupted(void (*handler)(int)) {
    for (size_t i = 0; i < 4; i++)
        fields[i] = filled(MIB);
    if (handler)
        sigaction(interruption, &(struct sigaction){.sa_handler = handler}, NULL);
    should_interrupt = true;
    void *memory = malloc(64 * MIB);
    interrupt_if_asked(); /* glibc's own malloc calls neither. */
    free(memory);
}

static void use_the_whole_family(void) {
    for (size_t i = 0; i < 4; i++) {
        REQUIRE(malloc_usable_size(fields[i]) >= MIB);
        if (i < 2)
            fields[i] = realloc(fields[i], 2 * MIB); /* NOLINT(*-realloc-usage) */
        REQUIRE(fields[i] && fields[i][0] == 7 && fields[i][MIB - 1] == 7);
        free(fields[i]);
    }
    free(filled(MIB));
    malloc_trim(0);
}

static void call_exit(int number) {
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler): many programs do. */
}

static void exit_in_a_handler(void) {
    atexit(use_the_whole_family);
    allocate_until_interrupted(call_exit);
    REQUIRE(false);
}

static void call_the_family(int number) {
    (void)number;
    use_the_whole_family();
}

static void free_in_a_handler(void) {
    for (int i = 0; i < 10; i++)
        allocate_until_interrupted(call_the_family);
}

static void call_fork(int number) {
    (void)number;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    await_child(child);
}

static void fork_in_a_handler(void) {
    allocate_until_interrupted(call_fork);
    use_the_whole_family();
}

static sigjmp_buf way_out;

static void jump_out(int number) {
    siglongjmp(way_out, number);
}

static void jump_from_a_handler(void) {
    if (sigsetjmp(way_out, true) == 0)
        allocate_until_interrupted(jump_out);
    use_the_whole_family();
    fork_and_allocate();
}

static void *allocate_much(void *unused) {
    free(filled(5 * MIB));
    return unused;
}

static void await_an_allocating_thread(void) {
    pthread_join(start(allocate_much, NULL), NULL);
}

static volatile sig_atomic_t should_stop;
static pthread_t busy_thread;
static pthread_t worker;

static void *interrupt_and_work(void *delay) {
    free(filled(MIB));
    sem_wait(&is_holding);
    usleep((useconds_t)(uintptr_t)delay);
    pthread_kill(busy_thread, interruption);
    while (!should_stop)
        usleep(100);
    return allocate_much(NULL);
}

static void stop_the_worker(void) {
    should_stop = true;
    pthread_join(worker, NULL);
}

/* Requests of one size stay with a thread cache, and those of many sizes take the cache's lock. */
static void exit_from_a_loop(unsigned seed, size_t sizes) {
    alarm(10);
    busy_thread = pthread_self();
    worker = start(interrupt_and_work, (void *)(uintptr_t)(rand_r(&seed) % 500));
    atexit(stop_the_worker);
    signal(interruption, call_exit);
    for (uint64_t pass = 0;; pass++) {
        free(malloc(MIB / 16 + (size_t)rand_r(&seed) % sizes * 4096));
        if (pass == 1000)
            sem_post(&is_holding);
    }
}

static void exit_anywhere_joins_a_worker(void) {
    for (unsigned i = 0; i < 16; i++) {
        interruption = i % 2 ? SIGUSR1 : SIGPROF;
        if (fork() == 0)
            exit_from_a_loop(i, i < 12 ? 1 : 12);
    }
    for (size_t i = 0; i < 16; i++)
        await_any_child();
}

static void *allocate_much_on_cue(void *unused) {
    free(filled(100));
    sem_wait(&is_holding);
    return allocate_much(unused);
}

static ssize_t cue_and_join_the_worker(void *unused, const char *text, size_t size) {
    (void)unused, (void)text;
    if (!should_stop) {
        sem_post(&is_holding);
        stop_the_worker();
    }
    return (ssize_t)size;
}

/* malloc_stats writes while it holds the main arena. So its stream stands in for a handler that has
 * interrupted a small malloc, and waits for another thread. */
static void holder_of_an_arena_joins_a_worker(void) {
    FILE *usual = stderr;
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = cue_and_join_the_worker});
    setvbuf(stderr, NULL, _IONBF, 0);
    worker = start(allocate_much_on_cue, NULL);
    malloc_stats();
    stderr = usual;
}

static ssize_t exit_at_once(void *usual_stderr, const char *text, size_t size) {
    (void)text, (void)size;
    stderr = usual_stderr;
    exit(0);
}

/* glibc locks an arena only in a process that has had a second thread, and only for a request that
 * the seven blocks which a thread keeps of each small size cannot serve. */
static void holder_of_an_arena_exits(void) {
    static void *volatile kept_blocks[64][7];
    pthread_join(start(allocate_much, NULL), NULL);
    for (size_t size = 0; size < 64; size++)
        for (size_t i = 0; i < 7; i++)
            REQUIRE((kept_blocks[size][i] = malloc(24 + 16 * size)) != NULL);
    stderr = fopencookie(stderr, "w", (cookie_io_functions_t){.write = exit_at_once});
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
    REQUIRE(false);
}

static void exit_joins_threads(void) {
    static const int numbers[] = {SIGTERM, SIGUSR1, SIGPROF};
    for (size_t i = 0; i < 3; i++) {
        if (fork() != 0)
            continue;
        alarm(10);
        interruption = numbers[i];
        atexit(await_an_allocating_thread);
        signal(interruption, call_exit);
        allocate_until_interrupted(NULL);
        REQUIRE(false);
    }
    for (size_t i = 0; i < 3; i++)
        await_any_child();
}

static volatile sig_atomic_t arrivals;

static void count_arrival(int number, siginfo_t *info, void *context) {
    REQUIRE(number == SIGTERM && info->si_code == SI_TKILL && info->si_pid == getpid() && context);
    await_an_allocating_thread();
    arrivals++;
}

static void signals_come_once_as_they_were_sent(void) {
    static const unsigned flags[] = {0, SA_NODEFER, SA_RESETHAND, SA_RESETHAND | SA_NODEFER};
    interruption = SIGTERM;
    for (int i = 0; i < 4; i++) {
        struct sigaction action = {.sa_sigaction = count_arrival,
                                   .sa_flags = (int)(SA_SIGINFO | flags[i])};
        sigaction(SIGTERM, &action, NULL);
        malloc_trim(0);
        allocate_until_interrupted(NULL);
        REQUIRE(arrivals == i + 1 && sigaction(SIGTERM, NULL, &action) == 0);
        REQUIRE(flags[i] & SA_RESETHAND ? action.sa_handler == SIG_DFL
                                        : action.sa_sigaction == count_arrival);
        REQUIRE(sigprocmask(SIG_BLOCK, NULL, &action.sa_mask) == 0 &&
                !sigismember(&action.sa_mask, SIGTERM));
    }
}

static void check_order(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    REQUIRE(info->si_value.sival_int == arrivals++);
}

static void queue_three(int number) {
    (void)number;
    for (int i = 0; i < 3; i++)
        pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){.sival_int = i});
}

/* The three are pending together when the first handler returns into the request. */
static void queued_signals_keep_their_order(void) {
    struct sigaction action = {.sa_sigaction = check_order, .sa_flags = SA_SIGINFO};
    sigaction(SIGRTMIN, &action, NULL);
    action = (struct sigaction){.sa_handler = queue_three};
    sigaddset(&action.sa_mask, SIGRTMIN);
    interruption = SIGPROF;
    sigaction(interruption, &action, NULL);
    allocate_until_interrupted(NULL);
    REQUIRE(arrivals == 3);
}

static void handlers_read_back_as_installed(void) {
    struct sigaction seen = {.sa_handler = call_the_family, .sa_flags = (int)SA_RESETHAND};
    REQUIRE(sigaction(SIGUSR1, &seen, NULL) == 0);
    allocate_until_interrupted(NULL);
    REQUIRE(sigaction(SIGUSR1, NULL, &seen) == 0);
    REQUIRE(seen.sa_handler == SIG_DFL && !(seen.sa_flags & SA_SIGINFO));
    REQUIRE(signal(SIGTERM, call_fork) != SIG_ERR && signal(SIGTERM, call_exit) == call_fork);
    REQUIRE(sigaction(SIGTERM, NULL, &seen) == 0 && seen.sa_handler == call_exit);
    REQUIRE((seen.sa_flags & (SA_SIGINFO | SA_RESTART)) == SA_RESTART);
    REQUIRE(signal(SIGTERM, SIG_IGN) == call_exit && signal(SIGTERM, SIG_DFL) == SIG_IGN);
    REQUIRE(signal(SIGKILL, call_exit) == SIG_ERR && sigaction(1000, &seen, NULL) != 0);
    for (uintptr_t address = 4096; address < 4096 + 100; address++) {
        const sighandler_t never_called = (sighandler_t)address;
        REQUIRE(signal(SIGUSR2, never_called) != SIG_ERR &&
                signal(SIGUSR2, SIG_IGN) == never_called);
    }
}

/* Sleeps. The cache unmaps its idle memory as one begins, and a signal then comes at once. Where
 * nothing is unmapped, a repeating alarm ends the sleep. */

#define LONG_SLEEP_SECONDS 25

static volatile sig_atomic_t should_interrupt_unmapping;

int munmap(void *addr, size_t len) {
    if (should_interrupt_unmapping) {
        should_interrupt_unmapping = false;
        alarm(LONG_SLEEP_SECONDS - 5);
        raise(SIGALRM);
    }
    return (int)syscall(SYS_munmap, addr, len);
}

static void leave_idle_memory(void) {
    for (int i = 0; i < 3; i++)
        free(filled(8 * MIB));
}

static void interrupt_next_sleep(void (*handler)(int)) {
    leave_idle_memory();
    signal(SIGALRM, handler);
    should_interrupt_unmapping = true;
    ualarm(SETTLING_MICROSECONDS, SETTLING_MICROSECONDS);
}

static void do_nothing(int number) {
    (void)number;
}

static bool is_interrupted(int kind) {
    const struct timespec length = {.tv_sec = LONG_SLEEP_SECONDS};
    struct timespec left = {0};
    switch (kind) {
    case 0:
        return pause() == -1 && errno == EINTR;
    case 1:
        return sleep(LONG_SLEEP_SECONDS) > 0;
    case 2:
        return usleep(LONG_SLEEP_SECONDS * 1000000) == -1 && errno == EINTR;
    case 3:
        return nanosleep(&length, &left) == -1 && errno == EINTR && left.tv_sec > 0;
    default:
        errno = 0;
        return clock_nanosleep(CLOCK_MONOTONIC, 0, &length, &left) == EINTR && errno == 0 &&
               left.tv_sec > 0;
    }
}

static void signal_ends_a_sleep_at_its_start(void) {
    for (int kind = 0; kind < 5; kind++) {
        if (fork() == 0) {
            interrupt_next_sleep(do_nothing);
            REQUIRE(is_interrupted(kind));
            REQUIRE(should_interrupt_unmapping || alarm(0) > 0);
            sigset_t mask;
            REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGALRM));
            _exit(0);
        }
        await_any_child();
    }
}

static void jump_from_a_sleep(void) {
    static void *array;
    array = filled(MIB);
    if (sigsetjmp(way_out, true) == 0) {
        interrupt_next_sleep(jump_out);
        sleep(LONG_SLEEP_SECONDS);
        REQUIRE(false);
    }
    signal(SIGALRM, SIG_IGN);
    free(array);
}

static void *sleep_for_good(void *unused) {
    sleep(LONG_SLEEP_SECONDS);
    return unused;
}

static void sleeps_fail_and_are_cancelled_as_usual(void) {
    const struct timespec *unreadable =
        mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(nanosleep(unreadable, NULL) == -1 && errno == EFAULT);
    leave_idle_memory();
    const clockid_t no_clock = 1000;
    errno = 0;
    REQUIRE(clock_nanosleep(no_clock, TIMER_ABSTIME, &(struct timespec){0}, NULL) == EINVAL);
    REQUIRE(errno == 0);
    void *result;
    const pthread_t sleeper = start(sleep_for_good, NULL);
    REQUIRE(pthread_cancel(sleeper) == 0 && pthread_join(sleeper, &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED);
}

/* Stacks. Each has memory on both sides that cannot be read. */

static char *guarded_stack(size_t size) {
    char *all = mmap(NULL, size + 2 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(all != MAP_FAILED && mprotect(all + MIB, size, PROT_READ | PROT_WRITE) == 0);
    return all + MIB;
}

static void allocate_once(int number) {
    (void)number;
    free(filled(8 * MIB));
}

static void *raise_on(void *stack) {
    REQUIRE(sigaltstack(stack, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = allocate_once, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    return NULL;
}

static void alternate_stack_below_the_threads(void) {
    static char low[1 << 17];
    const size_t size = (size_t)PTHREAD_STACK_MIN;
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstack(&small, guarded_stack(size), size);
    stack_t alternate = {.ss_sp = low, .ss_size = sizeof low};
    REQUIRE(pthread_create(&thread, &small, raise_on, &alternate) == 0);
    pthread_join(thread, NULL);
}

/* A first signal, on a stack that is painted, shows how much of it the kernel takes. */
static void small_alternate_stack(void) {
    char *stack = memset(guarded_stack(MIB), 1, MIB);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = MIB}, NULL);
    sigaction(SIGUSR2,
              &(struct sigaction){.sa_handler = (void (*)(int))srand, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR2);
    size_t untouched = 0;
    while (stack[untouched] == 1)
        untouched++;
    const size_t size = MIB - untouched + 1024;
    raise_on(&(stack_t){.ss_sp = stack, .ss_size = size < 6144 ? 6144 : size});
}

int main(int argc, char **argv) {
#define HABIT(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {HABIT(fork_beside_stdio),
                  HABIT(fork_with_earlier_handlers),
                  HABIT(first_request_while_loading),
                  HABIT(deep_binding),
                  HABIT(free_by_a_handle_of_the_library),
                  HABIT(only_the_library_allocates),
                  HABIT(pending_dlerror),
                  HABIT(pending_cancellation),
                  HABIT(requests_take_no_descriptor),
                  HABIT(exit_in_a_handler),
                  HABIT(free_in_a_handler),
                  HABIT(fork_in_a_handler),
                  HABIT(jump_from_a_handler),
                  HABIT(exit_joins_threads),
                  HABIT(exit_anywhere_joins_a_worker),
                  HABIT(holder_of_an_arena_joins_a_worker),
                  HABIT(holder_of_an_arena_exits),
                  HABIT(queued_signals_keep_their_order),
                  HABIT(signals_come_once_as_they_were_sent),
                  HABIT(handlers_read_back_as_installed),
                  HABIT(signal_ends_a_sleep_at_its_start),
                  HABIT(jump_from_a_sleep),
                  HABIT(sleeps_fail_and_are_cancelled_as_usual),
                  HABIT(alternate_stack_below_the_threads),
                  HABIT(small_alternate_stack)};
    REQUIRE(argc == 3);
    plugin_path = argv[2];
    sem_init(&is_holding, 0, 0);
    alarm(30); /* A deadlock ends here. */
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].run();
            return 0;
        }
    }
    return 2;
}
