/* macOS resets a thread's variables before our destructor runs. Here the test does that itself. */
#include "support/test.h"

#ifdef __linux__
#include <link.h>
#include <pthread.h>

static int resets;

static int reset_variables(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; strstr(library->dlpi_name, "libebbpool") && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &library->dlpi_phdr[i];
        if (part->p_type != PT_TLS)
            continue;
        memset(library->dlpi_tls_data, 0, part->p_memsz);
        memcpy(library->dlpi_tls_data, (void *)(library->dlpi_addr + part->p_vaddr),
               part->p_filesz);
        resets++;
    }
    return 0;
}

static void reset(void *unused) {
    dl_iterate_phdr(reset_variables, unused);
}

static pthread_key_t earlier_key;
static ebb_array left_behind[3];

static void *leave_everything_open(void *cache) {
    pthread_setspecific(earlier_key, cache);
    CHECK(!ebb_local_pool("abacus"));
    left_behind[0] = ebb_ones(ebb_checkpoint(ebb_local_pool("cpu")), EBB_F32, 10);
    for (int i = 1; i < 3; i++) {
        ebb_begin_cached(cache);
        left_behind[i] = ebb_array_create("cpu", EBB_F32, 10);
    }
    return NULL;
}

static void end_a_thread(void) {
    CHECK(pthread_key_create(&earlier_key, reset) == 0);
    ebb_cache *cache = ebb_global_cache("cpu");
    run_on_thread(leave_everything_open, cache);
    CHECK(resets == 1 && cache_used(cache) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(left_behind[i].data && !ebb_is_alive(left_behind[i]));
}

TEST(thread_is_cleaned_up_though_its_variables_were_reset) {
    CHECK_IN_NEW_PROCESS(end_a_thread);
}
#endif
