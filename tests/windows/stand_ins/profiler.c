/* A tool for NVTX that prints each range as "<name>". tests/packaging/profiler.c holds the
 * handshake against NVIDIA's header. */
#include <stdint.h>
#include <stdio.h>

typedef void (*any_function)(void);

typedef struct {
    size_t size;
    int (*get_module)(int module, any_function ***table, unsigned *size);
} callbacks;

enum {
    TABLE_OF_CALLBACKS = 1,
    CORE_MODULE = 1,
    RANGE_PUSH_A = 9,
    RANGE_POP = 11
};

static int push(const char *name) {
    return fprintf(stderr, "<%s", name);
}

static int pop(void) {
    return fprintf(stderr, ">");
}

int InitializeInjectionNvtx2(const callbacks *(*get_table)(uint32_t)) {
    any_function **table;
    unsigned size;
    if (!get_table(TABLE_OF_CALLBACKS)->get_module(CORE_MODULE, &table, &size))
        return 0;
    *table[RANGE_PUSH_A] = (any_function)push;
    *table[RANGE_POP] = (any_function)pop;
    return 1;
}
