/* C functions that the exceptions of unwinding_main.cpp pass through. */
#include <ebbpool.h>

void call_in_scope(void (*callback)(void));
void call_in_cached_block(ebb_cache *cache, void (*callback)(void));
void fail_in_scope(void);

void call_in_scope(void (*callback)(void)) {
    EBB_SCOPE(s);
    EBB_SCRATCH(scratch, s);
    *ebb_new(s, double, 1000) = 1;
    *ebb_new(scratch, double, 1000) = 2;
    callback();
}

void call_in_cached_block(ebb_cache *cache, void (*callback)(void)) {
    EBB_CACHED(cache);
    ebb_array_create("cpu", EBB_F64, 1000);
    callback();
}

void fail_in_scope(void) {
    EBB_SCOPE(s);
    *ebb_new(s, double, 1000) = 1;
    ebb_acquire(s, EBB_F64, -1);
}
