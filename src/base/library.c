#include "base/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* Gives the name of the first symbol that is absent, or NULL. */
static const char *find_symbols(void *library, const ebb_symbol *symbols) {
    for (const ebb_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address)
            return symbol->name;
        memcpy(symbol->function_pointer, &address, sizeof address);
    }
    return NULL;
}

bool ebb_find_in_program(const ebb_symbol *symbols) {
    if (!find_symbols(RTLD_DEFAULT, symbols))
        return true;
    dlerror();
    return false;
}

ebb_status ebb_load_library(const char *const *files, const ebb_symbol *symbols,
                            const char *advice) {
    for (const char *const *file = files; *file; file++) {
        void *library = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        const char *absent = library ? find_symbols(library, symbols) : NULL;
        if (absent)
            return ebb_fail(EBB_ERROR_UNAVAILABLE, "%s is too old: it lacks %s. Update it", *file,
                            absent);
        if (library)
            return EBB_OK;
        if (file == files)
            ebb_set_error(EBB_ERROR_UNAVAILABLE, "%s. %s", dlerror(), advice);
    }
    return EBB_ERROR_UNAVAILABLE;
}

void ebb_stay_loaded(void) {
    static atomic_flag done = ATOMIC_FLAG_INIT;
    Dl_info self;
    if (atomic_flag_test_and_set(&done) || !dladdr(&done, &self))
        return;
    /* This fails in a main program, which is never unloaded anyway. */
    if (!dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}
