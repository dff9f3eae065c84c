/* A user's shared library with ebbpool linked into it statically. */
#include <ebbpool.h>

ebb_pool *plugin_pool(void) {
    return ebb_local_pool("cpu");
}
