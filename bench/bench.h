/* A race runs its contenders in turn, round after round. A machine's speed drifts between rounds,
 * so each one's time is the first one's median, times its own median ratio to that in the same
 * round. On the CPU every sample has a new process, in which a rival allocator really is malloc. */
#ifndef BENCH_H
#define BENCH_H

#include <ebbpool.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NOINLINE __attribute__((noinline))

/* The compiler must take the memory to be read and written here. */
#define USE(a, b, c) __asm__ volatile("" : : "r"(a), "r"(b), "r"(c) : "memory")

typedef struct {
    double nanoseconds; /* Per pass. NaN for a rival that is not installed. */
    double page_faults; /* Per pass. */
} result;

result time_passes(void (*pass)(size_t), size_t size, long passes);

/* Warms a pass up, then repeats it for some milliseconds. */
result time_pass(void (*pass)(size_t), size_t size);

/* The same, while a neighbour runs the pass too. Two cores may be two threads of one, and then any
 * neighbour slows us. A process shows by how much, since it shares nothing. */
result time_beside_a_thread(void (*pass)(size_t), size_t size);
result time_beside_a_process(void (*pass)(size_t), size_t size);

typedef struct {
    const char *name;
    void (*pass)(size_t size);
    const char *preload;            /* A library that takes over malloc. */
    const char *setting;            /* "NAME=value" for the environment. */
    result (*measure)(size_t size); /* In place of timing the pass. */
    double (*count)(size_t size);   /* In place of both, for a figure that is not a time. */
    const char *threads;            /* How many OpenMP has. */
} contender;

#define TCMALLOC "libtcmalloc_minimal.so.4"
#define MIMALLOC "libmimalloc.so.2"
#define JEMALLOC "libjemalloc.so.2"
#define GLIBC_KEEPS "GLIBC_TUNABLES=glibc.malloc.trim_threshold=4294967296:glibc.malloc.mmap_max=0"

typedef struct {
    const char *title;
    const contender *contenders;
    size_t count;
    int rounds;
    bool in_process; /* For devices, whose drivers take long to start. */
} race;

/* Prints a line for each contender, and gives their medians. */
void run_race(const race *event, size_t size, const char *size_label, result *medians);

/* The least time of some contenders, of those that ran. */
double best_time(const result *medians, size_t first, size_t last);

/* Calls the contender's `count`. NaN for a rival that is not installed. */
double count_in_new_process(const contender *runner, size_t size);

/* Runs a shell command that prints the time of a pass in its own unit, and maybe its page faults.
 * NaN if the loader could not preload a library. */
__attribute__((format(printf, 1, 2))) result result_of_command(const char *format, ...);

/* A script of this folder, which BENCH_PYTHON runs beside us. Without that, both files are NULL. */
typedef struct {
    FILE *input, *output;
} coprocess;

coprocess start_python(const char *script);
void end_python(coprocess python);

/* Takes one sample, if this process was started to. */
bool serve_sample(int argc, char **argv);

/* Prints a verdict, and adds it to the closing table. */
enum {
    AT_LEAST,
    AT_MOST
};
__attribute__((format(printf, 4, 5))) void judge(double measured, int side, double target,
                                                 const char *what, ...);

/* Where judge collects its lines, for the table that closes the run. */
extern FILE *verdicts;

/* Ends the run if a call failed. */
void require(bool succeeded, const char *what);

bool has_device(const char *name);
bool has_device_with_f64(const char *name);

/* Finds a function, or ends the run. */
void load_function(void *function_pointer, const char *library, const char *name);

double native_sum(size_t n, const double *x);
double native_dot(size_t n, const double *x, const double *y);
void native_add(size_t n, double *out, const double *a, const double *b);
void native_axpy(size_t n, double *y, double alpha, const double *x);
void native_fill(size_t n, double *out, double value);
void native_copy(size_t n, double *out, const double *a);
void naive_transpose(size_t n, double *out, const double *a);
double native_fill_add_and_sum(size_t n, double *a, double *b, double *c);

typedef struct {
    void (*allocate_and_free)(size_t bytes);
    void (*capture)(void (*work)(void)); /* Into the graph that `replay` launches. */
    void (*replay)(void);
} driver_calls;

/* With a driver's calls, the rival pays for an allocation of the driver's and works in a pool.
 * Without them, it creates and releases its temporary. */
void compare_solvers_on(const char *device, const driver_calls *calls);

/* Four contenders, from a file's measure_LOOP_by_kernel and measure_LOOP_by_hand. */
/* clang-format off */
#define ON_THREADS(loop, count)                                                         \
    {"a kernel, on " #count, .measure = measure_##loop##_by_kernel, .threads = #count}, \
    {"by hand, on " #count, .measure = measure_##loop##_by_hand, .threads = #count}
/* clang-format on */
#define ON_ONE_AND_TWO_THREADS(loop) ON_THREADS(loop, 1), ON_THREADS(loop, 2)

/* Races those four, and judges the time by hand over ours. */
void compare_with_hand(const race *event, size_t n, const char *label, double target);

/* Random ones. */
ebb_array scattered_bytes(ebb_scope s, size_t n);

/* Kernels in a device's own language, on the three arrays that were last given to `use`. */
typedef struct {
    void (*use)(ebb_stream *stream, ebb_array a, ebb_array b, ebb_array c);
    void (*triad)(size_t n);
    void (*stencil)(size_t n);
    void (*stencil_3d)(size_t n); /* If given, ranges that no size of group divides race too. */
} native_kernels;

void bench_launches_on(const char *device, const native_kernels *by_hand, bool is_gpu);

/* Acquires three arrays in a scope. */
void with_descriptors(size_t n);

void vectors_in_a_scope(size_t n);
void vectors_on_a_cache(size_t n);
void standard_vectors(size_t n);
void vectors_on_a_new_monotonic(size_t n);
void vectors_on_a_kept_buffer(size_t n);

void bench_cpp(void);
void bench_fortran(void);
void bench_scope(void);
void bench_scaling(void);
void bench_programs(void);
void bench_packaged_programs(void);
void bench_awkward_programs(void);
void bench_loops(void);
void bench_footprint(void);
void bench_holding(void);
void bench_holding_on(const char *device);
void bench_idle(void);
void bench_cache(void);
void bench_cache_holding(void);
void bench_cache_scaling(void);
void bench_numpy(void);
void bench_python(void);
void bench_opencl(void);
void bench_cuda(void);
void bench_checking(void);
void bench_wrapping(void);
void bench_kernels(void);
void bench_fusion(void);
void bench_groups(void);
void bench_opencl_kernels(void);
void bench_opencl_groups(void);
void bench_cuda_kernels(void);
void bench_cuda_fusion(void);
void bench_operations(void);
void bench_expressions(void);
void bench_small_programs(void);
void bench_sparse(void);
void bench_cuda_sparse(void);
void bench_threads(void);
void bench_views_on(const char *device);
void bench_gemm_and_random(void);
void bench_opencl_operations(void);
void bench_cuda_operations(void);
void bench_primitives(void);
void bench_cuda_primitives(void);
void bench_batches(void);
void bench_batches_on(const char *device);

#endif
