#include "base/sanitizer.h"

#include "base/error.h"
#include "base/settings.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Valgrind puts its library into the program's environment, so finding it needs no header. */
static bool is_under_memcheck(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload_memcheck");
}

#ifdef __APPLE__
static bool has_asan(void) {
    return dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
}
#else
/* A failed dlsym would allocate its message in every thread that makes a pool. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern void __asan_init(void) __attribute__((weak, visibility("default")));

static bool has_asan(void) {
    return __asan_init != NULL;
}
#endif

ebb_status ebb_find_sanitizer(bool *is_active) {
    static const char *const choices[] = {"auto", "off", NULL};
    int choice = 0;
    EBB_TRY(ebb_setting_choice("EBB_SANITIZE", choices, &choice));
    *is_active = choice == 0 && (has_asan() || is_under_memcheck());
    return EBB_OK;
}
