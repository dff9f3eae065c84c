#include "support/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static FILE *open_or_abort(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        abort();
    }
    return file;
}

/* Reads a line such as "VmSize:  1024 kB". */
static int64_t bytes_in(const char *path, const char *key) {
    FILE *file = open_or_abort(path);
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            fclose(file);
            return 1024 * strtoll(line + strlen(key), NULL, 10);
        }
    }
    fprintf(stderr, "%s has no line for %s\n", path, key);
    abort();
}

/* This file counts the pages, where /proc/self/status gives an estimate. */
int64_t resident_bytes(void) {
    return bytes_in("/proc/self/smaps_rollup", "Anonymous:");
}

int64_t peak_resident_bytes(void) {
    return bytes_in("/proc/self/status", "VmHWM:");
}

int64_t huge_page_bytes(void) {
    return bytes_in("/proc/self/smaps_rollup", "AnonHugePages:");
}

int64_t address_space(void) {
    return bytes_in("/proc/self/status", "VmSize:");
}

int64_t mapping_count(void) {
    FILE *file = open_or_abort("/proc/self/maps");
    int64_t lines = 0;
    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

int64_t page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

bool limit_address_space(int64_t more_bytes) {
    rlim_t bytes = (rlim_t)(address_space() + more_bytes);
    return setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0;
}
