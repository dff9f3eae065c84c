#include "base/sanitizer.h"

#include "base/error.h"
#include "base/settings.h"
#include "os/loader.h"

#include <stdlib.h>
#include <string.h>

/* Valgrind puts its library into the program's environment, so finding it needs no header. */
static bool is_under_memcheck(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload_memcheck");
}

ebb_status ebb_find_sanitizer(bool *is_active) {
    static const char *const choices[] = {"auto", "off", NULL};
    int choice = 0;
    EBB_TRY(ebb_setting_choice("EBB_SANITIZE", choices, &choice));
    *is_active = choice == 0 && (ebb_has_asan() || is_under_memcheck());
    return EBB_OK;
}
