/* A thread exits with a scope open.
 *
 * check: the scope opened at [^ ]*open_at_thread_exit.c:[0-9]+ is still open
 */
#include "common.h"

#include <pthread.h>

static void *work(void *unused) {
    ebb_scope s = ebb_checkpoint(ebb_local_pool("cpu"));
    ebb_new(s, double, n)[0] = 1;
#ifndef WRONG
    ebb_rewind(s);
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    return pthread_join(thread, NULL);
}
