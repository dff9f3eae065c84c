/* Compiles device code as host C++, into a library that is kept for later runs. */
#ifndef SIM_COMPILE_H
#define SIM_COMPILE_H

#include <stdbool.h>

typedef struct {
    char library[1024];
    char log[4096];
} gpu_build;

/* The prelude is a file of this folder. In the source, each entry's name follows the marker. */
bool gpu_compile(const char *prelude, const char *source, const char *marker, gpu_build *build);

#endif
