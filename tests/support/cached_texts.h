/* Plain texts in the disk cache, for programs that link the static library. */
#ifndef CACHED_TEXTS_H
#define CACHED_TEXTS_H

#include "base/disk_cache.h"
#include "support/test.h"

static inline void keep(const char *key, const char *value) {
    ebb_disk_cache cache;
    CHECK_OK(ebb_disk_cache_open(&cache));
    ebb_disk_cache_keep(&cache, key, (ebb_blob){(char *)value, strlen(value)});
    ebb_disk_cache_close(&cache);
}

/* Whether the key has that value, or for NULL none. */
static inline bool has(const char *key, const char *value) {
    ebb_disk_cache cache;
    CHECK_OK(ebb_disk_cache_open(&cache));
    const ebb_blob found = ebb_disk_cache_find(&cache, key);
    ebb_disk_cache_close(&cache);
    const bool is_same = found.bytes && value
                             ? found.size == strlen(value) && strcmp(found.bytes, value) == 0
                             : !found.bytes && !value;
    free(found.bytes);
    return is_same;
}

#endif
