/* Counts the calls of malloc in the whole process, gfortran's library included. It needs glibc. */
#include <stddef.h>

void *__libc_malloc(size_t size); /* NOLINT(*-reserved-identifier,cert-dcl*) */

static int calls;

void *malloc(size_t size) {
    calls++;
    return __libc_malloc(size);
}

int malloc_calls(void) {
    return calls;
}
