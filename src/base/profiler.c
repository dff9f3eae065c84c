/* NVTX has no library: each client loads the tool itself, and hands it slots to put its functions
 * in. This is that handshake, which tests/packaging/profiler.c holds against NVIDIA's header. */
#include "base/profiler.h"

#include "os/loader.h"
#include "os/mutex.h"

enum {
    NVTX_VERSION = 3,
    TABLE_CALLBACKS = 1,
    TABLE_VERSION = 3,
    MODULE_CORE = 1,
    MODULES = 7,
    CORE_PUSH = 9,
    CORE_POP = 11,
    SLOTS = 64 /* More than any module has. */
};

typedef void (*any_function)(void);

int (*ebb_profiler_push)(const char *name);
int (*ebb_profiler_pop)(void);

static any_function core[SLOTS];

/* A tool may give up on a client that lacks a module, so the others get slots that nobody reads. */
static int get_module(int module, any_function ***table, unsigned *size) {
    static any_function ignored;
    static any_function *slots[2][SLOTS + 1];
    bool is_core = module == MODULE_CORE;
    if (module < MODULE_CORE || module >= MODULES)
        return 0;
    for (int i = 1; i < SLOTS; i++)
        slots[is_core][i] = is_core ? &core[i] : &ignored;
    if (table)
        *table = slots[is_core];
    if (size)
        *size = SLOTS;
    return 1;
}

static void hear_version(uint32_t version) {
    (void)version;
}

static const void *get_table(uint32_t table) {
    static const struct {
        size_t size;
        int (*get_module)(int, any_function ***, unsigned *);
    } callbacks = {sizeof callbacks, get_module};
    static const struct {
        size_t size;
        uint32_t version;
        uint32_t reserved;
        void (*hear_version)(uint32_t);
    } version = {sizeof version, NVTX_VERSION, 0, hear_version};
    if (table == TABLE_CALLBACKS)
        return &callbacks;
    return table == TABLE_VERSION ? &version : NULL;
}

static void attach(void) {
    char path[EBB_PATH_SIZE];
    void *tool = ebb_path_from_environment("NVTX_INJECTION64_PATH", path)
                     ? ebb_loader_open(path, true)
                     : NULL;
    int (*initialise)(const void *(*)(uint32_t)) = NULL;
    if (tool)
        ebb_loader_find(
            tool, (const ebb_symbol[]){{"InitializeInjectionNvtx2", &initialise}, {NULL, NULL}});
    if (!initialise || !initialise(get_table) || !core[CORE_PUSH] || !core[CORE_POP])
        return;
    ebb_profiler_push = (int (*)(const char *))core[CORE_PUSH];
    ebb_profiler_pop = (int (*)(void))core[CORE_POP];
}

void ebb_profiler_look(void) {
    static ebb_once once = EBB_ONCE_INIT;
    ebb_call_once(&once, attach);
}
