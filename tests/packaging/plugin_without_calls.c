/* A user's shared library, whose scopes must find the thread's pool without asking the loader. */
#include <ebbpool.h>

#include <stdlib.h>

/* Takes the place of the loader's function, for this library alone. */
#ifdef EBB_INTERNAL_THREAD_POINTER
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("hidden"), used)) void *__tls_get_addr(void *variable) {
    (void)variable;
    abort();
}
#endif

void *plugin_pool(const char *device) {
    EBB_SCOPE(s);
    *ebb_new(s, char, 1) = 0;
    return s.pool == ebb_local_pool(device) ? s.pool : NULL;
}
