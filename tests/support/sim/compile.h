/* Compiles device code as host C++, into a library that is kept for later runs. */
#ifndef SIM_COMPILE_H
#define SIM_COMPILE_H

#include <stdbool.h>

typedef struct {
    char library[1024];
    char log[4096];
} gpu_build;

/* The files are of this folder: a script that compiles, all that it includes, and NULL. */
bool gpu_compile(const char *const *files, const char *source, gpu_build *build);

#endif
