/* What the races of the primitives share with their rivals in C++. */
#ifndef BENCH_PRIMITIVES_H
#define BENCH_PRIMITIVES_H

#include <ebbpool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Vectors of F32, F64, I32 or I64 on the CPU. A sort takes each row of `out`, which is a matrix. */
typedef struct {
    ebb_array out, x, mask, indices, values, count;
} primitive_work;

void scan_by_library(const primitive_work *work);
void scan_by_plain_loop(const primitive_work *work);
void compact_by_library(const primitive_work *work);
void take_by_plain_loop(const primitive_work *work);
void add_at_by_plain_loop(const primitive_work *work);
void sort_by_library(const primitive_work *work);

/* std::stable_sort needs pairs. Making them from x, and storing them back, is not timed. */
void make_pairs(const primitive_work *work);
void sort_pairs(const primitive_work *work);
void store_pairs(const primitive_work *work);

#ifdef __cplusplus
}
#endif

#endif
