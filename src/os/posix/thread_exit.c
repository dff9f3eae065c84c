#include "os/thread_exit.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_key_t key;
static bool has_key;
static void (*_Atomic at_exit)(void *);

static void call_once_for_thread(void *value) {
    /* gcc would not load it atomically for a direct call. */
    void (*const function)(void *) = atomic_load(&at_exit);
    function(value);
    pthread_setspecific(key, NULL);
}

static void create_key(void) {
    has_key = pthread_key_create(&key, call_once_for_thread) == 0;
}

bool ebb_set_exit_value(void *value, void (*function)(void *)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    at_exit = function;
    pthread_once(&once, create_key);
    return has_key && pthread_setspecific(key, value) == 0;
}
