// Eigen, a plain loop and MKL. This file is built with -O3 -march=native.
#include "sparse.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

#ifdef HAVE_EIGEN
#include <Eigen/SparseCore>
#endif

namespace {

template <class T> struct operands {
    explicit operands(const sparse_work *work)
        : starts(static_cast<int *>(work->a.row_starts.data)),
          columns(static_cast<int *>(work->a.columns.data)),
          values(static_cast<T *>(work->a.values.data)), dense(static_cast<T *>(work->dense.data)),
          out(static_cast<T *>(work->out.data)), rows(int(work->a.row_starts.dims[0]) - 1),
          side(int(work->out.dims[0]) / rows), n(int(work->out.dims[1])) {
    }

    int *starts, *columns;
    T *values, *dense, *out;
    int rows, side, n;
};

#ifdef HAVE_EIGEN
template <class T> void by_eigen(operands<T> o) {
    using vector = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>>;
    const Eigen::Map<Eigen::SparseMatrix<T, Eigen::RowMajor>> a(o.rows, o.rows, o.starts[o.rows],
                                                                o.starts, o.columns, o.values);
    vector(o.out, o.rows).noalias() = a * vector(o.dense, o.rows);
}
#endif

template <class T>
void add_block(T *__restrict out, const T *__restrict block, const T *__restrict dense, long side,
               long n) {
    for (long i = 0; i < side; i++) {
        if (n == 1) {
            T sum = out[i];
            for (long k = 0; k < side; k++)
                sum += block[i * side + k] * dense[k];
            out[i] = sum;
            continue;
        }
        for (long k = 0; k < side; k++)
            for (long j = 0; j < n; j++)
                out[i * n + j] += block[i * side + k] * dense[k * n + j];
    }
}

template <class T> void by_plain_loop(operands<T> o) {
    const long side = o.side, n = o.n;
#pragma omp parallel for
    for (long row = 0; row < o.rows; row++) {
        T *out = o.out + row * side * n;
        std::fill_n(out, side * n, T(0));
        for (long entry = o.starts[row]; entry < o.starts[row + 1]; entry++)
            add_block(out, o.values + entry * side * side, o.dense + o.columns[entry] * side * n,
                      side, n);
    }
}

// MKL is opened at run time, so these stand for what mkl_spblas.h declares.
enum {
    FROM_ZERO = 0,
    NOT_TRANSPOSED = 10,
    GENERAL = 20,
    ROW_MAJOR = 101
};
enum {
    EXPECTED_CALLS = 100000
};
struct description {
    int type = GENERAL, mode = 0, diagonal = 0;
};

void *mkl, *handles[2];

// A Python environment has it off the loader's path.
void *open_mkl() {
    setenv("MKL_THREADING_LAYER", "GNU", 0);
    const char *path = getenv("MKL_LIBRARY");
    return dlopen(path ? path : "libmkl_rt.so", RTLD_NOW | RTLD_GLOBAL);
}

// A `?` in the name stands for the letter of the type.
template <class T, class... Arguments> int call_mkl(const char *pattern, Arguments... arguments) {
    char name[60];
    snprintf(name, sizeof name, "%s", pattern);
    std::replace(name, name + sizeof name, '?', sizeof(T) == sizeof(float) ? 's' : 'd');
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(mkl, name))(arguments...);
}

void *product_function; // Looked up ahead, so that the search is not timed.

template <class T> void prepare(operands<T> o) {
    for (void *&handle : handles) {
        if (o.side == 1)
            call_mkl<T>("mkl_sparse_?_create_csr", &handle, FROM_ZERO, o.rows, o.rows, o.starts,
                        o.starts + 1, o.columns, o.values);
        else
            call_mkl<T>("mkl_sparse_?_create_bsr", &handle, FROM_ZERO, ROW_MAJOR, o.rows, o.rows,
                        o.side, o.starts, o.starts + 1, o.columns, o.values);
    }
    if (o.n == 1)
        call_mkl<T>("mkl_sparse_set_mv_hint", handles[1], NOT_TRANSPOSED, description(),
                    EXPECTED_CALLS);
    else
        call_mkl<T>("mkl_sparse_set_mm_hint", handles[1], NOT_TRANSPOSED, description(), ROW_MAJOR,
                    o.n, EXPECTED_CALLS);
    call_mkl<T>("mkl_sparse_optimize", handles[1]);
    const char *const names[2][2] = {{"mkl_sparse_s_mv", "mkl_sparse_s_mm"},
                                     {"mkl_sparse_d_mv", "mkl_sparse_d_mm"}};
    product_function = dlsym(mkl, names[sizeof(T) == sizeof(double)][o.n > 1]);
}

template <class... Arguments> void call_product(Arguments... arguments) {
    reinterpret_cast<int (*)(Arguments...)>(product_function)(arguments...);
}

template <class T> void by_mkl(operands<T> o, void *handle) {
    if (o.n == 1)
        call_product(NOT_TRANSPOSED, T(1), handle, description(), o.dense, T(0), o.out);
    else
        call_product(NOT_TRANSPOSED, T(1), handle, description(), ROW_MAJOR, o.dense, o.n, o.n,
                     T(0), o.out, o.n);
}

template <class Function> void with_operands(const sparse_work *work, Function function) {
    if (work->out.dtype == EBB_F32)
        function(operands<float>(work));
    else
        function(operands<double>(work));
}

} // namespace

bool multiply_by_eigen([[maybe_unused]] const sparse_work *work) {
#ifdef HAVE_EIGEN
    with_operands(work, [](auto o) { by_eigen(o); });
    return true;
#else
    return false;
#endif
}

void multiply_by_plain_loop(const sparse_work *work) {
    with_operands(work, [](auto o) { by_plain_loop(o); });
}

bool prepare_mkl(const sparse_work *work, int threads) {
    mkl = mkl ? mkl : open_mkl();
    if (!mkl)
        return false;
    call_mkl<double>("MKL_Set_Dynamic", 0);
    call_mkl<double>("MKL_Set_Num_Threads", threads);
    with_operands(work, [](auto o) { prepare(o); });
    return true;
}

void multiply_by_mkl(const sparse_work *work, bool is_analysed) {
    with_operands(work, [=](auto o) { by_mkl(o, handles[is_analysed]); });
}

void release_mkl(void) {
    for (void *handle : handles)
        call_mkl<double>("mkl_sparse_destroy", handle);
}
