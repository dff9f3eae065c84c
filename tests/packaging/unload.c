/* Loads the library named by the first argument, uses it on a thread, and unloads it before that
 * thread exits and its pool is freed. A second argument names a function to call in place of
 * ebb_local_pool. This program is not linked to ebbpool. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char *function = "ebb_local_pool";

static void *use_and_unload(void *file) {
    void *library = dlopen(file, RTLD_NOW);
    void *symbol = library ? dlsym(library, function) : NULL;
    if (!symbol) {
        puts(dlerror());
        return NULL;
    }
    void *(*local_pool)(const char *);
    memcpy(&local_pool, &symbol, sizeof symbol);
    void *pool = local_pool("cpu");
    return dlclose(library) == 0 ? pool : NULL;
}

int main(int argc, char **argv) {
    pthread_t thread;
    void *pool = NULL;
    if (argc == 3)
        function = argv[2];
    if (argc >= 2 && pthread_create(&thread, NULL, use_and_unload, argv[1]) == 0)
        pthread_join(thread, &pool);
    return pool == NULL;
}
