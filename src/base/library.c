#include "base/library.h"

#include "base/error.h"

ebb_status ebb_load_library(const char *const *files, const ebb_symbol *symbols,
                            const char *advice) {
    for (const char *const *file = files; *file; file++) {
        void *library = ebb_loader_open(*file, false);
        const char *absent = library ? ebb_loader_find(library, symbols) : NULL;
        if (absent)
            return ebb_fail(EBB_ERROR_UNAVAILABLE, "%s is too old: it lacks %s. Update it", *file,
                            absent);
        if (library)
            return EBB_OK;
        if (file == files)
            ebb_set_error(EBB_ERROR_UNAVAILABLE, "%s. %s", ebb_loader_take_error(), advice);
    }
    return EBB_ERROR_UNAVAILABLE;
}
