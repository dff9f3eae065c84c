#include "sim/compile.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static void read_file(const char *path, char *text, size_t size) {
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static uint64_t hash_own_file(uint64_t hash, const char *name) {
    char path[1024];
    char text[16384];
    snprintf(path, sizeof path, "%s/%s", SIM_FOLDER, name);
    read_file(path, text, sizeof text);
    return hash_text(hash, text);
}

/* Under a name of its own until it is whole, since other tests may want the same library. */
static bool build_library(const char *script, const char *source, gpu_build *build) {
    char draft[1100];
    char log[1200];
    char command[4096];
    snprintf(draft, sizeof draft, "%s.%d.%p", build->library, getpid(), (void *)build);
    snprintf(log, sizeof log, "%s.log", draft);
    snprintf(command, sizeof command, "LD_PRELOAD= '%s/%s' '%s' 2>'%s'", SIM_FOLDER, script, draft,
             log);
    FILE *compiler = popen(command, "we");
    if (!compiler)
        return false;
    fputs(source, compiler);
    bool built = pclose(compiler) == 0 && rename(draft, build->library) == 0;
    read_file(log, build->log, sizeof build->log);
    remove(log);
    return built;
}

bool gpu_compile(const char *const *files, const char *source, gpu_build *build) {
    const char *folder = getenv("SIM_CACHE");
    folder = folder ? folder : SIM_CACHE;
    uint64_t hash = hash_own_file(hash_text(1, source), "kernel.h");
    for (const char *const *file = files; *file; file++)
        hash = hash_own_file(hash, *file);
    mkdir(folder, 0777);
    snprintf(build->library, sizeof build->library, "%s/%016llx.so", folder,
             (unsigned long long)hash);
    build->log[0] = '\0';
    return access(build->library, R_OK) == 0 || build_library(files[0], source, build);
}
