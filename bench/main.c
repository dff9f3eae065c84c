/* Runs the benchmarks that are named, or all of them, and closes with a table of the verdicts. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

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
    {"awkward-programs", bench_awkward_programs},
    {"scope", bench_scope},
    {"scaling", bench_scaling},
    {"loops", bench_loops},
    {"footprint", bench_footprint},
    {"holding", bench_holding},
    {"idle", bench_idle},
    {"cache", bench_cache},
    {"cache-holding", bench_cache_holding},
    {"cache-scaling", bench_cache_scaling},
    {"numpy", bench_numpy},
    {"python", bench_python},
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
    {"expressions", bench_expressions},
    {"small-programs", bench_small_programs},
    {"sparse", bench_sparse},
    {"threads", bench_threads},
    {"gemm-and-random", bench_gemm_and_random},
    {"primitives", bench_primitives},
    {"batches", bench_batches},
    {"cuda-primitives", bench_cuda_primitives},
    {"opencl-operations", bench_opencl_operations},
    {"cuda-operations", bench_cuda_operations},
    {"cuda-sparse", bench_cuda_sparse},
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
