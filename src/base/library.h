/* Loading vendor libraries at run time. They are never unloaded. */
#ifndef EBB_BASE_LIBRARY_H
#define EBB_BASE_LIBRARY_H

#include <ebbpool/base.h>

typedef struct {
    const char *name;
    void *function_pointer; /* Where to store the address. */
} ebb_symbol;

/* Opens the first of the files that loads, and finds every symbol in it. Both lists end in a NULL
 * name. If none loads, the message ends with the advice. */
ebb_status ebb_load_library(const char *const *files, const ebb_symbol *symbols,
                            const char *advice);

/* Whether the program, with the libraries that it links, has every one of the symbols. */
bool ebb_find_in_program(const ebb_symbol *symbols);

/* Keeps dlclose from unmapping this code, wherever it was linked: threads that exit later run it.
 */
void ebb_stay_loaded(void);

#endif
