/* A program with an allocator of its own, which ends without running destructors. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    return __libc_malloc(size);
}

int main(void) {
    _exit(puts("done") < 0 || fflush(stdout) != 0);
}
