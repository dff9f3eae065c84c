/* The dynamic loader. No library is ever unloaded. */
#ifndef EBB_OS_LOADER_H
#define EBB_OS_LOADER_H

#include "os/path.h"

/* A list of these ends in a NULL name. */
typedef struct {
    const char *name;
    void *function_pointer; /* Where to store the address. */
} ebb_symbol;

/* NULL if it does not load. A lazy library may lack functions that it never calls. On Windows the
 * file is a bare name or a full path, and the current folder is never searched. */
void *ebb_loader_open(const char *file, bool is_lazy);

/* Stores the symbols' addresses. Gives the name of the first that is absent, or NULL. */
const char *ebb_loader_find(void *library, const ebb_symbol *symbols);

/* Why one of those two failed. The text lasts until this thread next calls the loader. */
const char *ebb_loader_take_error(void);

/* Copies the path of the program or library that holds an address. */
bool ebb_loader_file_of(const void *address, char path[EBB_PATH_SIZE]);

/* Whether a path leads to a regular file that has not changed since the program or library that
 * holds an address was written. */
bool ebb_file_predates_code(const char *path, const void *address);

/* Whether the program, with the libraries that it links, has every one of the symbols. */
bool ebb_find_in_program(const ebb_symbol *symbols);

/* Keeps dlclose from unmapping this code, wherever it was linked: threads that exit later run it.
 * The first call must hold none of the library's locks, so it comes before any device opens. */
void ebb_stay_loaded(void);

/* POSIX only. For a copy of the library that is preloaded, and so is never unloaded. It serves
 * malloc, which must neither wait for the loader's lock nor clear dlerror. So from now on no
 * library opens, and ebb_stay_loaded does nothing. */
void ebb_loader_keep_out(void);

/* Whether AddressSanitizer, or ThreadSanitizer, is in the process. */
bool ebb_has_asan(void);
bool ebb_has_tsan(void);

/* POSIX only. How much of each thread's stack the loaded code's thread-local variables may take. */
size_t ebb_thread_local_bytes(void);

#endif
