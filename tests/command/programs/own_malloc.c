/* A program with an allocator of its own. */
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    return __libc_malloc(size);
}

int main(void) {
    return puts("done") < 0;
}
