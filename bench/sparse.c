/* Sparse products on the CPU, from a file that is built at plain -O2, beside SciPy, Eigen, a plain
 * loop and MKL. SPARSE=text leaves out the rows whose labels lack that text. MKL_LIBRARY may give
 * the path of libmkl_rt. */
#include "sparse.h"
#include "bench.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* The contenders take turns, and each is judged by its least time, which others' load disturbs
 * least. */
#define ROUNDS 9
#define SAMPLE_NANOSECONDS 2e6

enum {
    OURS,
    SCIPY,
    EIGEN_OR_LOOP,
    MKL,
    MKL_ANALYSED,
    CONTENDERS
};

static sparse_work work;
static coprocess python;

static bool is_csr_times_vector(void) {
    return work.a.values.rank == 1 && work.out.dims[1] == 1;
}

static void multiply(size_t who) {
    if (who == OURS)
        ebb_spmm(work.out, 1, work.a, work.dense, 0);
    else if (who != EIGEN_OR_LOOP)
        multiply_by_mkl(&work, who == MKL_ANALYSED);
    else if (!is_csr_times_vector() || !multiply_by_eigen(&work))
        multiply_by_plain_loop(&work);
}

static double ask_scipy(void) {
    char line[100];
    fputc('\n', python.input);
    fflush(python.input);
    require(fgets(line, sizeof line, python.output), "SciPy");
    return strtod(line, NULL);
}

static void send_to_scipy(void) {
    const ebb_array arrays[] = {work.a.row_starts, work.a.columns, work.a.values, work.dense};
    const int64_t rows = work.a.row_starts.dims[0] - 1;
    char line[100];
    fprintf(python.input, "float%d %d %d %d %d\n", work.out.dtype == EBB_F32 ? 32 : 64, (int)rows,
            (int)work.a.columns.dims[0], (int)(work.out.dims[0] / rows), (int)work.out.dims[1]);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        fwrite(arrays[i].data, ebb_dtype_size(arrays[i].dtype), (size_t)ebb_length(arrays[i]),
               python.input);
    fflush(python.input);
    require(fgets(line, sizeof line, python.output), "SciPy");
}

static double sample(size_t who) {
    if (who == SCIPY)
        return python.input ? ask_scipy() : NAN;
    const double once = time_passes(multiply, who, 1).nanoseconds;
    return time_passes(multiply, who, 1 + (long)(SAMPLE_NANOSECONDS / once)).nanoseconds;
}

static void check_answers(size_t contenders, const char *label) {
    EBB_SCOPE(s);
    const ebb_array ours = ebb_similar(s, work.out);
    require(ebb_spmm(ours, 1, work.a, work.dense, 0) == EBB_OK, label);
    for (size_t rival = EIGEN_OR_LOOP; rival < contenders; rival++) {
        ebb_fill(work.out, -1);
        multiply(rival);
        require(largest_error(s, work.out, ours) < 1e-3, label);
    }
}

typedef struct {
    double least, logarithms;
    int count;
} summary;

static void note(summary *of, double ratio) {
    of->least = of->count++ == 0 ? ratio : fmin(of->least, ratio);
    of->logarithms += log(ratio);
}

typedef struct {
    pattern_kind kind;
    int64_t rows, side, columns;
    ebb_dtype dtype;
} cell;

/* Notes the time of the faster free rival over ours, and those of MKL without and with its
 * analysis. */
static void race_cell(cell timed, summary notes[3]) {
    const int threads = omp_get_max_threads();
    const char *wanted = getenv("SPARSE");
    char label[100];
    snprintf(label, sizeof label, "%s, %d rows of %dx%d, times %d, %s on %d",
             pattern_names[timed.kind], (int)timed.rows, (int)timed.side, (int)timed.side,
             (int)timed.columns, ebb_dtype_name(timed.dtype), threads);
    if (wanted && !strstr(label, wanted))
        return;
    EBB_SCOPE(s);
    work.a = make_sparse(s, timed.kind, timed.rows, timed.side, timed.dtype);
    work.dense = ebb_rand(s, timed.dtype, work.a.column_count, timed.columns);
    work.out = ebb_similar(s, work.dense);
    const bool has_mkl = prepare_mkl(&work, threads);
    const size_t contenders = has_mkl ? CONTENDERS : MKL;
    if (python.input)
        send_to_scipy();
    check_answers(contenders, label);
    double least[CONTENDERS] = {NAN, NAN, NAN, NAN, NAN};
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < contenders; i++)
            least[i] = fmin(least[i], sample(i));
    if (has_mkl)
        release_mkl();
    printf("  %-54s %9.1f", label, least[OURS] / 1e3);
    for (size_t i = SCIPY; i < CONTENDERS; i++)
        printf(" %8.2f", least[i] / least[OURS]);
    putchar('\n');
    note(&notes[0], fmin(least[SCIPY], least[EIGEN_OR_LOOP]) / least[OURS]);
    note(&notes[1], least[MKL] / least[OURS]);
    note(&notes[2], least[MKL_ANALYSED] / least[OURS]);
}

static void judge_cells(const char *family, const summary notes[3], const char *rivals,
                        double target) {
    const char *const names[] = {rivals, "MKL", "MKL after its analysis"};
    for (int i = 0; i < 3 && notes[i].count > 0; i++)
        judge(exp(notes[i].logarithms / notes[i].count), AT_LEAST, i == 0 ? target : 0.9,
              "%s on %d: %s / ours, mean (least %.2f)", family, omp_get_max_threads(), names[i],
              notes[i].least);
}

static void race_csr(void) {
    static const int64_t sizes[] = {20000, 150000, 1000000};
    for (pattern_kind kind = STENCIL_2D; kind <= MESH; kind++) {
        summary notes[3] = {{0}};
        for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
            race_cell((cell){kind, sizes[i / 2], 1, 1, i % 2 ? EBB_F64 : EBB_F32}, notes);
        char family[40];
        snprintf(family, sizeof family, "CSR, %s", pattern_names[kind]);
        judge_cells(family, notes, "SciPy or Eigen", 1.2);
    }
}

/* Each matrix has about that many values. */
static void race_bsr(const char *family, int64_t values, const int64_t *columns, size_t count) {
    summary notes[3] = {{0}};
    for (int64_t side = 2; side <= 8; side++)
        for (size_t i = 0; i < 2 * count; i++)
            race_cell((cell){MESH, values / (10 * side * side), side, columns[i / 2],
                             i % 2 ? EBB_F64 : EBB_F32},
                      notes);
    judge_cells(family, notes, "SciPy or a plain loop", 2);
}

static void race_csr_times_matrices(void) {
    summary notes[3] = {{0}};
    for (int64_t columns = 2; columns <= 128; columns *= 4)
        for (int is_double = 0; is_double < 2; is_double++)
            race_cell((cell){MESH, 20000, 1, columns, is_double ? EBB_F64 : EBB_F32}, notes);
    judge_cells("CSR times a matrix", notes, "SciPy or a plain loop", 1.2);
}

void bench_sparse(void) {
    const int usual_threads = omp_get_max_threads();
    python = start_python("sparse_rivals.py");
    printf("\nSparse products, and each rival's time over ours: %16s %8s %8s %8s %8s\n", "our us",
           "SciPy", "Eigen*", "MKL", "analysed");
    puts("  * or a plain loop, for all but CSR times a vector");
    for (int threads = 1; threads <= 2; threads++) {
        omp_set_num_threads(threads);
        race_csr();
        race_csr_times_matrices();
        race_bsr("BSR in cache", 400000, (int64_t[]){1, 2, 3, 8, 21, 64}, 6);
        race_bsr("BSR out of cache", 12000000, (int64_t[]){1, 4}, 2);
    }
    end_python(python);
    omp_set_num_threads(usual_threads);
}
