/* What all the benchmarks use. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

FILE *verdicts;

void require(bool succeeded, const char *what) {
    if (succeeded)
        return;
    fprintf(stderr, "bench: %s failed. %s\n", what, ebb_last_error());
    exit(1);
}

void load_function(void *function_pointer, const char *library, const char *name) {
    void *loaded = dlopen(library, RTLD_NOW);
    void *address = loaded ? dlsym(loaded, name) : NULL;
    require(address, name);
    memcpy(function_pointer, &address, sizeof address);
}

bool has_device(const char *name) {
    if (ebb_local_pool(name))
        return true;
    printf("\nNot run: %s\n", ebb_last_error());
    return false;
}

bool has_device_with_f64(const char *name) {
    if (!has_device(name))
        return false;
    bool has_f64 = ebb_device_supports(name, EBB_F64);
    if (!has_f64)
        printf("\nNot run: %s has no f64\n", name);
    return has_f64;
}

void judge(double measured, int side, double target, const char *what, ...) {
    bool met = side == AT_LEAST ? measured >= target : measured <= target;
    char subject[300];
    va_list arguments;
    va_start(arguments, what);
    vsnprintf(subject, sizeof subject, what, arguments);
    va_end(arguments);
    char line[400];
    snprintf(line, sizeof line, "%-7s %8.2f  %s %-5g  %s",
             isnan(measured) ? "not run"
             : met           ? "met"
                             : "MISSED",
             measured, side == AT_LEAST ? ">=" : "<=", target, subject);
    printf("Target: %s\n", line);
    fprintf(verdicts, "  %s\n", line);
}

/* For temporaries.f90, whose compiler must not see that the arrays are never read. */
void zero_three(size_t n, double *a, double *b, double *c) {
    memset(a, 0, n * sizeof *a);
    memset(b, 0, n * sizeof *b);
    memset(c, 0, n * sizeof *c);
}
