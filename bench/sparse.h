/* The matrices that the sparse benchmarks share, and their rivals on the CPU. */
#ifndef BENCH_SPARSE_H
#define BENCH_SPARSE_H

#include <ebbpool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    STENCIL_2D, /* Five points. */
    STENCIL_3D, /* Seven points. */
    RANDOM,     /* Each row has about 10 entries, anywhere. */
    POWER_LAW,  /* The same mean, but most rows are short, and a few have thousands. */
    MESH /* Each row has about 10 entries near the diagonal, as an unstructured mesh gives. */
} pattern_kind;

extern const char *const pattern_names[];

/* On the CPU, with I32 indices and sorted columns. It is square, with about that many rows of
 * blocks, and is CSR if their side is 1. */
ebb_sparse make_sparse(ebb_scope s, pattern_kind kind, int64_t rows, int64_t side, ebb_dtype dtype);

/* out = a dense. The two are matrices without gaps. */
typedef struct {
    ebb_sparse a;
    ebb_array dense, out;
} sparse_work;

/* Of a product against ours, relative to 1 more than our element. */
double largest_error(ebb_scope s, ebb_array theirs, ebb_array ours);

/* For CSR and one column. Gives false if Eigen is not installed. */
bool multiply_by_eigen(const sparse_work *work);

/* With the sizes of the blocks known only at run time. */
void multiply_by_plain_loop(const sparse_work *work);

/* Gives false if MKL is not installed. It gets two handles, and may analyse the second's matrix and
 * keep it in a format of its own. */
bool prepare_mkl(const sparse_work *work, int threads);
void multiply_by_mkl(const sparse_work *work, bool is_analysed);
void release_mkl(void);

#ifdef __cplusplus
}
#endif

#endif
