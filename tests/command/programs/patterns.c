/* Ways to allocate whose profiles are known. Each line that a test looks for has a "site" comment.
 * The argument names the pattern. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc gives every allocation of this size new pages. */
#define LARGE ((size_t)33 << 20)
#define WRITTEN ((size_t)4 << 20)
#define PASSES 24
#define NOINLINE __attribute__((noinline))

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot follow memory through the asm. */

static void *used(void *memory, size_t bytes) {
    if (!memory)
        exit(3);
    memset(memory, 1, bytes);
    __asm__ volatile("" : : "r"(memory) : "memory");
    return memory;
}

NOINLINE static void *xmalloc(size_t size) {
    return used(malloc(size), 0);
}

NOINLINE static void *obtain(size_t size) {
    return used(malloc(size), 1); /* site: obtain */
}

NOINLINE static void nested(void) {
    void *table = used(calloc(LARGE, 1), WRITTEN); /* site: once */
    for (int pass = 0; pass < PASSES; pass++) {
        void *first = used(xmalloc(LARGE), WRITTEN / 2); /* site: lighter */
        void *second = used(xmalloc(LARGE), WRITTEN);    /* site: heavier */
        free(first);
        free(second);
    }
    free(table);
}

NOINLINE static void chained(void) {
    void *field = NULL;
    for (int pass = 0; pass < PASSES; pass++) {
        void *work = used(malloc(LARGE), WRITTEN / 2); /* site: work */
        void *next = used(malloc(LARGE), WRITTEN);     /* site: next */
        free(work);
        free(field);
        field = next;
    }
    free(field);
}

static void *release(void *memory) {
    free(memory);
    return NULL;
}

NOINLINE static void handed_over(void) {
    for (int pass = 0; pass < PASSES; pass++) {
        pthread_t thread;
        pthread_create(&thread, NULL, release, used(malloc(LARGE), WRITTEN)); /* site: handed */
        pthread_join(thread, NULL);
    }
}

NOINLINE static void wrapped(void) {
    for (int pass = 0; pass < PASSES; pass++)
        free(used(obtain(LARGE), WRITTEN)); /* site: caller */
}

/* glibc reuses this size by itself. */
NOINLINE static void warm(void) {
    for (int pass = 0; pass < 1000000; pass++)
        free(used(malloc(40000), 100)); /* site: warm */
}

NOINLINE static void small(void) {
    for (int pass = 0; pass < 1000; pass++)
        free(used(malloc(1000), 1000));
}

NOINLINE static void overrun(void) {
    free(used(xmalloc(80000), 80001));
}

NOINLINE static void crash(void) {
    nested();
    abort();
}

NOINLINE static void forked(void) {
    if (fork() == 0) {
        nested();
        _exit(0);
    }
    nested();
    while (waitpid(-1, NULL, 0) > 0) {
    }
}

NOINLINE static void stage(void) {
    free(used(malloc(LARGE), 4 * WRITTEN)); /* site: stage */
}

NOINLINE static void staged(void) {
    stage(), stage(), stage(), stage(), stage(), stage(), stage(), stage();
}

static void *small_blocks[10000];

NOINLINE static void churn(void) {
    for (size_t i = 0; i < sizeof small_blocks / sizeof *small_blocks; i++)
        small_blocks[i] = used(malloc(10000), 10000);
    for (size_t i = 0; i < sizeof small_blocks / sizeof *small_blocks; i++)
        free(small_blocks[i]);
}

/* The program needs 100 MB at any one time. */
NOINLINE static void phases(void) {
    for (int pass = 0; pass < 3; pass++) {
        free(used(malloc(100000000), 100000000));
        churn();
    }
}

NOINLINE static void churned(void) {
    for (int pass = 0; pass < 5; pass++)
        churn();
}

static int hold_the_loader(struct dl_phdr_info *module, size_t size, void *barrier) {
    (void)module, (void)size;
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return 1;
}

static void *list_modules(void *barrier) {
    dl_iterate_phdr(hold_the_loader, barrier);
    return NULL;
}

/* The child inherits the loader's lock from a thread that it does not have. */
NOINLINE static void forked_in_loader(void) {
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, list_modules, &barrier);
    pthread_barrier_wait(&barrier);
    if (fork() == 0) {
        alarm(60);
        stage();
        _exit(0);
    }
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    waitpid(-1, NULL, 0);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } patterns[] = {{"nested", nested},
                    {"chained", chained},
                    {"handed_over", handed_over},
                    {"wrapped", wrapped},
                    {"warm", warm},
                    {"small", small},
                    {"overrun", overrun},
                    {"crash", crash},
                    {"forked", forked},
                    {"staged", staged},
                    {"phases", phases},
                    {"churned", churned},
                    {"forked_in_loader", forked_in_loader}};
    for (size_t i = 0; argc > 1 && i < sizeof patterns / sizeof *patterns; i++) {
        if (strcmp(argv[1], patterns[i].name) == 0) {
            patterns[i].run();
            return puts("done") < 0;
        }
    }
    return 2;
}
