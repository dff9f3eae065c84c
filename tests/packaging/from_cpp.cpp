// The C headers from C++: the macros work, and an exception rewinds.
#include <ebbpool.h>

#include <complex>
#include <stdexcept>

struct alignas(256) wide {
    char bytes[256];
};

static bool take_and_throw(size_t n) {
    EBB_SCOPE(s);
    const wide *items = ebb_new(s, wide, n);
    ebb_array a = ebb_reshape(ebb_ones(s, EBB_DTYPE_OF(float), n, 2), 2, n);
    ebb_array scalar = ebb_reshape(ebb_ones(s, EBB_F64, 1));
    if (reinterpret_cast<uintptr_t>(items) % 256 != 0 || a.dtype != EBB_F32 || a.dims[1] != 5 ||
        scalar.rank != 0)
        return false;
    throw std::runtime_error("leaving");
}

static bool blas_takes_any_coefficient() {
    EBB_SCOPE(s);
    ebb_array x = ebb_ones(s, EBB_F64, 4);
    ebb_axpy(x, std::complex<double>(2, 0), x);
    ebb_scal(x, 1);
    ebb_scal(x, ebb_sum(s, x));
    return ebb_item(ebb_max(s, x)) == 36 && ebb_item(ebb_count_trues(s, ebb_trues(s, 3))) == 3 &&
           ebb_item(ebb_randint(s, EBB_I32, 4, 5)) == 4;
}

int main() {
    if (!blas_takes_any_coefficient())
        return 1;
    try {
        take_and_throw(5);
    } catch (const std::runtime_error &) {
        return ebb_pool_stat(ebb_local_pool("cpu"), EBB_STAT_USED) != 0;
    }
    return 1;
}
