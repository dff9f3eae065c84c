// C++'s thread_local objects, in threads of Windows and of C++. Which module destroys them depends
// on how the program is linked.
extern "C" {
#include "support/test.h"
}

#include <thread>
#include <windows.h>

#include "suite/committed.h"

namespace {

char *address;
int destructions;

void take_memory(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    address = ebb_new(s, char, MIB);
    address[0] = 1;
}

struct opens_a_scope {
    ~opens_a_scope() {
        take_memory(ebb_local_pool("cpu"));
        destructions++;
    }
};

struct keeps_the_pool {
    ebb_pool *pool = ebb_local_pool("cpu");
    ~keeps_the_pool() {
        CHECK(ebb_local_pool("cpu") == pool);
        take_memory(pool);
        destructions++;
    }
};

struct keeps_a_scope {
    ebb_scope scope = ebb_checkpoint(ebb_local_pool("cpu"));
    keeps_a_scope() {
        address = ebb_new(scope, char, MIB);
    }
    ~keeps_a_scope() {
        CHECK(ebb_scope_is_open(scope) && is_committed(address));
        ebb_rewind(scope);
        destructions++;
    }
};

struct keeps_a_cached_block {
    ebb_cached_block block = ebb_begin_cached(ebb_global_cache("cpu"));
    ebb_array array = ebb_array_create("cpu", EBB_F32, 1000);
    ~keeps_a_cached_block() {
        CHECK_OK(ebb_fill(array, 1));
        ebb_end_cached(block);
        CHECK_EQUAL(ebb_cache_stat(ebb_global_cache("cpu"), EBB_STAT_USED), 0);
        take_memory(ebb_local_pool("cpu"));
        destructions++;
    }
};

// gcc may free a thread_local's own bytes before it calls the destructor, so the object lies apart.
template <class T> struct owner {
    static inline T *object;
    owner() {
        object = new T;
    }
    ~owner() {
        delete object;
    }
};

template <class T> DWORD WINAPI construct(void *) {
    thread_local owner<T> own;
    return 0;
}

template <class T> void check_in_both_kinds_of_thread() {
    destructions = 0;
    HANDLE thread = CreateThread(nullptr, 0, construct<T>, nullptr, 0, nullptr);
    CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
    CHECK(destructions == 1 && is_soon_decommitted(address));
    std::thread(construct<T>, nullptr).join();
    CHECK(destructions == 2 && is_soon_decommitted(address));
}

} // namespace

TEST(destructor_may_be_the_first_to_open_a_scope) {
    check_in_both_kinds_of_thread<opens_a_scope>();
}

TEST(destructor_finds_the_pool_that_its_thread_had) {
    check_in_both_kinds_of_thread<keeps_the_pool>();
}

TEST(thread_local_object_may_keep_a_scope_open) {
    check_in_both_kinds_of_thread<keeps_a_scope>();
}

TEST(thread_local_object_may_keep_a_cached_block_open) {
    check_in_both_kinds_of_thread<keeps_a_cached_block>();
}
