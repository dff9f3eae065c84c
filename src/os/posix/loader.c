#include "os/loader.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

static bool keeps_out;

void ebb_loader_keep_out(void) {
    keeps_out = true;
}

void *ebb_loader_open(const char *file, bool is_lazy) {
    return keeps_out ? NULL : dlopen(file, (is_lazy ? RTLD_LAZY : RTLD_NOW) | RTLD_LOCAL);
}

const char *ebb_loader_take_error(void) {
    return dlerror();
}

static const char *file_of(const void *address) {
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fname : NULL;
}

bool ebb_loader_file_of(const void *address, char path[EBB_PATH_SIZE]) {
    const char *file = file_of(address);
    return file && snprintf(path, EBB_PATH_SIZE, "%s", file) < EBB_PATH_SIZE;
}

#ifdef __APPLE__
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

/* glibc knows the main program only by the name that it was started with. A file's ctime is used
 * because no copy can keep an older one. */
bool ebb_file_predates_code(const char *path, const void *address) {
    const char *code_path = file_of(address);
    struct stat file;
    struct stat code;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    if ((!code_path || stat(code_path, &code) != 0) && stat("/proc/self/exe", &code) != 0)
        return false;
    return file.st_ctim.tv_sec != code.st_mtim.tv_sec ? file.st_ctim.tv_sec < code.st_mtim.tv_sec
                                                      : file.st_ctim.tv_nsec < code.st_mtim.tv_nsec;
}

const char *ebb_loader_find(void *library, const ebb_symbol *symbols) {
    for (const ebb_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address)
            return symbol->name;
        memcpy(symbol->function_pointer, &address, sizeof address);
    }
    return NULL;
}

bool ebb_find_in_program(const ebb_symbol *symbols) {
    if (!ebb_loader_find(RTLD_DEFAULT, symbols))
        return true;
    dlerror();
    return false;
}

void ebb_stay_loaded(void) {
    static atomic_flag done = ATOMIC_FLAG_INIT;
    const char *own_file = keeps_out || atomic_flag_test_and_set(&done) ? NULL : file_of(&done);
    /* This fails in a main program, which is never unloaded anyway. */
    if (own_file && !dlopen(own_file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

#ifdef __APPLE__
size_t ebb_thread_local_bytes(void) {
    return 0;
}

bool ebb_has_asan(void) {
    return dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
}

bool ebb_has_tsan(void) {
    return dlsym(RTLD_DEFAULT, "__tsan_init") != NULL;
}
#else
#include <link.h>

static int add_thread_locals(struct dl_phdr_info *module, size_t size, void *total) {
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

size_t ebb_thread_local_bytes(void) {
    size_t total = 0;
    dl_iterate_phdr(add_thread_locals, &total);
    return total;
}

/* A failed dlsym would allocate its message in every thread that makes a pool. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern void __asan_init(void) __attribute__((weak, visibility("default")));
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern void __tsan_init(void) __attribute__((weak, visibility("default")));

bool ebb_has_asan(void) {
    return __asan_init != NULL;
}

bool ebb_has_tsan(void) {
    return __tsan_init != NULL;
}
#endif
