// An exception ends the scopes and cached blocks of the C functions that it passes through.
#include <ebbpool.h>

#include <cstdio>

extern "C" void call_in_scope(void (*callback)());
extern "C" void call_in_cached_block(ebb_cache *cache, void (*callback)());
extern "C" void fail_in_scope();

static ebb_cache *cache;

static uint64_t used() {
    return ebb_pool_stat(ebb_local_pool("cpu"), EBB_STAT_USED) +
           ebb_cache_stat(cache, EBB_STAT_USED);
}

static void throw_used() {
    throw used();
}

static bool unwinds(const char *what, void (*call)()) {
    try {
        call();
    } catch (uint64_t at_the_throw) {
        if (at_the_throw >= 8000 && used() == 0)
            return true;
    }
    std::printf("An exception did not unwind %s.\n", what);
    return false;
}

int main() {
    cache = ebb_cache_create("cpu");
    ebb_set_error_handler([](ebb_status, const char *, void *) { throw_used(); }, nullptr);
    const bool all_unwind =
        unwinds("a scope", [] { call_in_scope(throw_used); }) &&
        unwinds("a cached block", [] { call_in_cached_block(cache, throw_used); }) &&
        unwinds("the library", fail_in_scope);
    return all_unwind ? 0 : 1;
}
