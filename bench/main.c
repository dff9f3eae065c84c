/* Runs the benchmarks that are named, or all of them, and closes with a table of the verdicts. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static FILE *verdicts;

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

#ifndef HAVE_OPENCL
void bench_opencl(void) {
    puts("\nNot run: OpenCL, which needs its headers (scripts/install-deps.sh test)");
}

void bench_opencl_kernels(void) {
    bench_opencl();
}

void bench_opencl_groups(void) {
    bench_opencl();
}
#endif

static const struct {
    const char *name;
    void (*run)(void);
} groups[] = {
    {"programs", bench_programs},
    {"packaged-programs", bench_packaged_programs},
    {"scope", bench_scope},
    {"scaling", bench_scaling},
    {"loops", bench_loops},
    {"footprint", bench_footprint},
    {"holding", bench_holding},
    {"cache", bench_cache},
    {"cache-holding", bench_cache_holding},
    {"cache-scaling", bench_cache_scaling},
    {"numpy", bench_numpy},
    {"cpp", bench_cpp},
    {"fortran", bench_fortran},
    {"opencl", bench_opencl},
    {"cuda", bench_cuda},
    {"checking", bench_checking},
    {"wrapping", bench_wrapping},
    {"kernels", bench_kernels},
    {"fusion", bench_fusion},
    {"groups", bench_groups},
    {"opencl-kernels", bench_opencl_kernels},
    {"opencl-groups", bench_opencl_groups},
    {"cuda-kernels", bench_cuda_kernels},
    {"cuda-fusion", bench_cuda_fusion},
    {"operations", bench_operations},
    {"small-programs", bench_small_programs},
    {"threads", bench_threads},
    {"gemm-and-random", bench_gemm_and_random},
    {"opencl-operations", bench_opencl_operations},
    {"cuda-operations", bench_cuda_operations},
};

static void run_group(const char *name) {
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (strcmp(groups[i].name, name) == 0) {
            groups[i].run();
            return;
        }
    }
    fprintf(stderr, "bench: there is no group \"%s\". Choose from:", name);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        fprintf(stderr, " %s", groups[i].name);
    fputc('\n', stderr);
    exit(2);
}

int main(int argc, char **argv) {
    if (serve_sample(argc, argv))
        return 0;
    setvbuf(stdout, NULL, _IOLBF, 0); /* A run that is cut short keeps what it has found. */
    char *table;
    size_t length;
    verdicts = open_memstream(&table, &length);
    require(verdicts, "open_memstream");
    for (int i = 1; i < argc; i++)
        run_group(argv[i]);
    for (size_t i = 0; argc == 1 && i < COUNT_OF(groups); i++)
        groups[i].run();
    fclose(verdicts);
    printf("\nTargets\n%s", table);
    free(table);
    return 0;
}
