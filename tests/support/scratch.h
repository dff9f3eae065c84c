/* For the tests that turn the disk cache on. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include "support/test.h"

#include <ftw.h>
#include <unistd.h>

static void (*scratch_body)(void);
static char scratch_folder[64];

static inline void turn_the_cache_on(void) {
    char folder[100];
    snprintf(folder, sizeof folder, "%s/kernels", scratch_folder);
    setenv("EBB_KERNEL_CACHE", "auto", true);
    setenv("EBB_KERNEL_CACHE_FOLDER", folder, true);
    unsetenv("EBB_KERNEL_CACHE_BYTES");
    scratch_body();
}

static inline int remove_found(const char *path, const struct stat *facts, int kind,
                               struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* Runs the body in a fork, with a new scratch_folder whose subfolder "kernels" is the cache. */
static inline void with_kernel_cache(void (*body)(void)) {
    strcpy(scratch_folder, "/tmp/ebbpool-test-XXXXXX");
    CHECK(mkdtemp(scratch_folder));
    scratch_body = body;
    const int status = run_in_child(turn_the_cache_on, true);
    CHECK(nftw(scratch_folder, remove_found, 8, FTW_DEPTH | FTW_PHYS) == 0);
    if (status != 0)
        test_fail(HERE, "the child said:\n%s", child_output);
}

#endif
