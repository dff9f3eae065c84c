#include "support/test.h"

uint64_t used(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_USED);
}

uint64_t peak(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_PEAK);
}

uint64_t held(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_HELD);
}

uint64_t allocations(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS);
}

uint64_t waits(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_WAITS);
}

uint64_t launches(const ebb_pool *pool) {
    return ebb_pool_stat(pool, EBB_STAT_LAUNCHES);
}

uint64_t cache_used(const ebb_cache *cache) {
    return ebb_cache_stat(cache, EBB_STAT_USED);
}

uint64_t cache_held(const ebb_cache *cache) {
    return ebb_cache_stat(cache, EBB_STAT_HELD);
}

uint64_t cache_allocations(const ebb_cache *cache) {
    return ebb_cache_stat(cache, EBB_STAT_ALLOCATIONS);
}

void take_and_rewind(ebb_pool *pool, int64_t bytes) {
    EBB_SCOPE_ON(s, pool);
    ebb_acquire(s, EBB_U8, bytes);
}

bool all_equal(ebb_array array, double value) {
    CHECK(array.dtype == EBB_F64 || array.dtype == EBB_F32 || array.dtype == EBB_I64);
    int64_t length = ebb_length(array);
    void *values = malloc((size_t)(length + 1) * sizeof(double));
    bool equal = values && ebb_download(values, array) == EBB_OK;
    for (int64_t i = 0; equal && i < length; i++)
        equal = value == (array.dtype == EBB_F64   ? ((double *)values)[i]
                          : array.dtype == EBB_F32 ? ((float *)values)[i]
                                                   : (double)((int64_t *)values)[i]);
    free(values);
    return equal;
}

uintptr_t position_of(ebb_array array) {
    size_t offset;
    void *buffer = ebb_device_buffer(array, &offset);
    return has_addresses() ? (uintptr_t)buffer + offset : offset;
}

FILE *open_printed(void) {
    FILE *file = tmpfile();
    CHECK(file);
    return file;
}

const char *close_printed(FILE *file) {
    static char text[8192];
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

const char *report_of(const ebb_pool *pool, ebb_format format) {
    FILE *file = open_printed();
    CHECK_OK(ebb_pool_report(pool, format, file));
    return close_printed(file);
}

const char *cache_report_of(const ebb_cache *cache, ebb_format format) {
    FILE *file = open_printed();
    CHECK_OK(ebb_cache_report(cache, format, file));
    return close_printed(file);
}

const char *device_listing(void) {
    FILE *file = open_printed();
    CHECK_OK(ebb_print_devices(file));
    return close_printed(file);
}
