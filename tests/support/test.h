/* A small test harness. A test program takes a device name, and then optionally parts of the
 * names of tests to run, -PART for tests to leave out, and last --list to print the names only.
 * With TEST_SHARD=2/8 it takes only the second of every eight of those tests.
 * Each test runs on a thread of its own, so it starts with fresh local pools. */
#ifndef TEST_H
#define TEST_H

#include "support/programs.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)
#define MAX_PADDING 512 /* Of one array, as docs/memory.md promises. */
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct test_case {
    const char *name;
    void (*run)(void);
    const char *file;
    int line;
    struct test_case *next;
} test_case;

void test_add(test_case *test);

#define TEST(name)                                                       \
    static void name(void);                                              \
    __attribute__((constructor)) static void add_##name(void) {          \
        static test_case test = {#name, name, __FILE__, __LINE__, NULL}; \
        test_add(&test);                                                 \
    }                                                                    \
    static void name(void)

/* gcc for Windows takes `printf` to mean Microsoft's, which has no %zu. */
#if defined(_WIN32) && !defined(__clang__)
#define LIKE_PRINTF(index) format(gnu_printf, index, (index) + 1)
#else
#define LIKE_PRINTF(index) format(printf, index, (index) + 1)
#endif

__attribute__((noreturn, LIKE_PRINTF(2))) void test_fail(const char *site, const char *format, ...);
void test_compare(const char *site, const char *text, long double actual, long double least,
                  long double most);
void test_contains(const char *site, const char *text, const char *part);
void test_skip(const char *reason);
void test_expect_raise(void);
void test_check_raised(const char *site, ebb_status status, const char *part);

#define HERE EBB_INTERNAL_SITE
#define CHECK(condition) ((condition) ? (void)0 : test_fail(HERE, "%s", #condition))
#define CHECK_BETWEEN(actual, least, most) test_compare(HERE, #actual, actual, least, most)
#define CHECK_EQUAL(actual, expected) test_equal(HERE, #actual, actual, expected)
#define CHECK_CONTAINS(text, part) test_contains(HERE, text, part)
#define CHECK_OK(call) ((call) == EBB_OK ? (void)0 : test_fail(HERE, "%s == EBB_OK", #call))

/* In the body of a test: returns from it, and reports it as skipped for that reason. With
 * NO_SKIP=1, `make test` fails unless the test runs in another suite, on another device or in
 * another mode. */
#define SKIP_IF(condition, reason) \
    do {                           \
        if (condition) {           \
            test_skip(reason);     \
            return;                \
        }                          \
    } while (0)

/* Likewise, for what nobody can install, such as a kernel's setting. NO_SKIP=1 allows this. */
#define NEEDS_MACHINE(condition, what) SKIP_IF(!(condition), "it needs a machine with " what)

#define NEEDS_FORK() SKIP_IF(!CAN_FORK, "this system has no fork")

/* The child of such a fork may start a thread, if only to read a file of /proc. */
#define NEEDS_FORK_BESIDE_THREADS() \
    NEEDS_FORK();                   \
    SKIP_IF(getenv("TEST_EMULATOR"), "qemu-user 7 aborts at a thread in the child of threads")

static inline void test_equal(const char *site, const char *text, long double actual,
                              long double expected) {
    test_compare(site, text, actual, expected, expected);
}

/* The call returns that status, and the message contains that text. */
#define CHECK_FAILS(call, status, part) \
    (CHECK_EQUAL(call, status), CHECK_CONTAINS(ebb_last_error(), part))

/* The call returns NULL or false, with that status and text. */
#define CHECK_REFUSED(call, status, part) \
    (CHECK(!(call)), CHECK_FAILS(ebb_last_status(), status, part))

/* The call reaches the error handler. Any other call that does so fails its test. */
#define CHECK_RAISES(call, status, part) \
    (test_expect_raise(), (void)(call), test_check_raised(HERE, status, part))

extern const char *test_device;
bool device_is(const char *backend);
bool has_addresses(void);
bool is_open_to_the_host(void);
ebb_memory test_memory(void);

/* Whether the suite lets ASan check each array, in place of mode check. */
bool is_sanitized(void);

/* The type, or on a device without f64 its like in f32. */
ebb_dtype narrowed(ebb_dtype dtype);
#define REAL narrowed(EBB_F64)

/* Pools on the device that are destroyed after the test: in the mode of EBB_MODE, or a given one.
 */
ebb_pool *any_pool(void);
ebb_pool *pool_in(ebb_mode mode);

uint64_t used(const ebb_pool *pool);
uint64_t peak(const ebb_pool *pool);
uint64_t held(const ebb_pool *pool);
uint64_t allocations(const ebb_pool *pool);
uint64_t waits(const ebb_pool *pool);
uint64_t launches(const ebb_pool *pool);

/* The same for caches. */
ebb_cache *any_cache(void);
ebb_cache *cache_in(ebb_mode mode);
uint64_t cache_used(const ebb_cache *cache);
uint64_t cache_held(const ebb_cache *cache);
uint64_t cache_allocations(const ebb_cache *cache);

/* Takes one array in a scope of its own. */
void take_and_rewind(ebb_pool *pool, int64_t bytes);

/* Whether every element of an f64, f32 or i64 array has that value. */
bool all_equal(ebb_array array, double value);

/* The first element's address, or where there is none its offset. */
uintptr_t position_of(ebb_array array);

/* A file to print to, and then its text. That closes the file. */
FILE *open_printed(void);
const char *close_printed(FILE *file);

/* Like that text, these are valid until the next call. */
const char *report_of(const ebb_pool *pool, ebb_format format);
const char *cache_report_of(const ebb_cache *cache, ebb_format format);
const char *device_listing(void);

/* Runs a function in a new process, or in a fork of this one, and gives its wait status. Its stderr
 * is in child_output. */
int run_in_child(void (*body)(void), bool forked);
extern char child_output[16384];
#define CHECK_CHILD(body, forked)              \
    (run_in_child(body, forked) == 0 ? (void)0 \
                                     : test_fail(HERE, "the child said:\n%s", child_output))
#define CHECK_IN_NEW_PROCESS(body) CHECK_CHILD(body, false)
#define CHECK_IN_FORK(body) CHECK_CHILD(body, true)

/* Runs a function on a new thread, and waits for that to exit. */
void run_on_thread(void *(*body)(void *), void *argument);

#endif
