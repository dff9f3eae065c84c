/* The team that the extension lends the library: the calling thread, and a pool of workers.
 *
 * Each worker is offered one share, always the same, whose memory it may still have in its cache.
 * The caller takes back any share that has not been started by the time its own is done, so a
 * worker that sleeps or has no processor costs little. While one thread has the pool, others work
 * alone. */
#include "module.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>

#define MOST_THREADS 256

/* A worker stays awake this long after a share, which spans the Python between two calls of a loop.
 * To wake it takes about half as long. */
#define AWAKE_NANOSECONDS 100000

/* The C library's default is too small on musl and macOS. */
#define STACK_BYTES (4 << 20)

typedef struct {
    alignas(128) atomic_bool is_offered;
} offer;

static atomic_int thread_count = 1;

static struct pool {
    offer offers[MOST_THREADS]; /* By the number of the share. */
    atomic_bool is_taken;
    int worker_count; /* This and the job are for the thread that has taken the pool to write. */
    ebb_share *function;
    void *work;
    int share_count;
    atomic_int unfinished_shares;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t wake;
} pool;

/* A forked child has none of the workers, and none of their work. */
static void reset_pool(void) {
    pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void wait_for(const offer *own) {
    for (const int64_t start = nanoseconds(); nanoseconds() - start < AWAKE_NANOSECONDS;
         sched_yield())
        if (own->is_offered)
            return;
    pthread_mutex_lock(&pool.lock);
    pool.sleepers++;
    /* A wake means that work is about, even if the caller has taken this share back by now. */
    do
        if (!own->is_offered)
            pthread_cond_wait(&pool.wake, &pool.lock);
    while (own - pool.offers >= thread_count && !own->is_offered);
    pool.sleepers--;
    pthread_mutex_unlock(&pool.lock);
}

static void run_if_offered(offer *share) {
    if (!share->is_offered || !atomic_exchange(&share->is_offered, false))
        return;
    pool.function(pool.work, (int)(share - pool.offers), pool.share_count);
    pool.unfinished_shares--;
}

static void *serve(void *own) {
    for (;;) {
        wait_for(own);
        run_if_offered(own);
    }
    return NULL;
}

/* Gives as many as the system allows. Signals stay with Python's threads. */
static void start_workers(int wanted) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t worker;
    while (pool.worker_count < wanted &&
           pthread_create(&worker, &attributes, serve, &pool.offers[pool.worker_count + 1]) == 0)
        pool.worker_count++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

static void offer_shares(ebb_share *function, void *work, int count) {
    pool.function = function;
    pool.work = work;
    pool.share_count = count;
    pool.unfinished_shares = count - 1;
    for (int share = 1; share < count; share++)
        pool.offers[share].is_offered = true;
    if (pool.sleepers > 0) {
        pthread_mutex_lock(&pool.lock);
        pthread_cond_broadcast(&pool.wake);
        pthread_mutex_unlock(&pool.lock);
    }
}

static void run(void *unused, ebb_share *function, void *work) {
    (void)unused;
    const int count = thread_count;
    if (count == 1 || atomic_exchange(&pool.is_taken, true)) {
        function(work, 0, 1);
        return;
    }
    if (pool.worker_count < count - 1)
        start_workers(count - 1);
    offer_shares(function, work, count);
    function(work, 0, count);
    for (int share = count - 1; share > 0; share--)
        run_if_offered(&pool.offers[share]);
    while (pool.unfinished_shares > 0)
        sched_yield();
    pool.is_taken = false;
}

static int size(void *unused) {
    (void)unused;
    return thread_count;
}

static PyObject *set_num_threads(PyObject *module, PyObject *arguments) {
    (void)module;
    int count;
    if (!PyArg_ParseTuple(arguments, "i:set_num_threads", &count))
        return NULL;
    if (count < 1 || count > MOST_THREADS)
        return PyErr_Format(PyExc_ValueError,
                            "the number of threads is %d, and must be from 1 to %d", count,
                            MOST_THREADS);
    return PyLong_FromLong(atomic_exchange(&thread_count, count));
}

static PyObject *get_num_threads(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromLong(thread_count);
}

bool ebbpy_add_threads(PyObject *module) {
    static PyMethodDef functions[] = {
        {"set_num_threads", set_num_threads, METH_VARARGS,
         "set_num_threads(count, /)\n--\n\nSets how many threads share large work on the CPU, and "
         "gives the number before."},
        {"get_num_threads", get_num_threads, METH_NOARGS,
         "get_num_threads()\n--\n\nHow many threads share large work on the CPU."},
        {NULL, NULL, 0, NULL},
    };
    static const ebb_team team = {run, size, NULL};
    reset_pool();
    if (pthread_atfork(NULL, NULL, reset_pool) != 0)
        return PyErr_NoMemory();
    ebb_set_team(&team);
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddIntConstant(module, "MOST_THREADS", MOST_THREADS) == 0;
}
