// Includes kernel files in C++, and launches them on the device that is named.
#include "gallery/argmax.h"
#include "gallery/histogram.h"
#include "gallery/matmul.h"
#include "kernels/language.h"
#include "kernels/structs.h"

#include <complex>
#include <vector>

static_assert(sizeof(ebb_pow(1.0F, 2)) == 4 && sizeof(ebb_pow(1.0, 2)) == 8, "f32 stays f32");
static_assert(sizeof(pow(1.0F, 2)) == 8, "the host's own maths is left alone");

static double total_on(const char *device) {
    EBB_SCOPE(host);
    const model original = {3,
                            {-1, ebb_ones(host, EBB_F32, 2), ebb_ones(host, EBB_F32, 2, 2)},
                            ebb_ones(host, EBB_F32, 2)};
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    model adapted = ebb_adapt(s, model, &original);
    ebb_launch(accumulate, (2), adapted);
    ebb_launch(axpy, (2), adapted.total, 10, adapted.total);
    return ebb_item(ebb_select(adapted.total, 0, 1));
}

static bool every_kind_runs_on(const char *device) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    ebb_array ones = ebb_ones(s, EBB_F32, 3, 3);
    ebb_array product = ebb_zeros(s, EBB_F32, 3, 3);
    ebb_array totals = ebb_zeros(s, EBB_I32, BINS);
    ebb_launch(matmul, (1, 1), ebb_slice(product, 0, 1, 3), ones, ones);
    ebb_launch_on(ebb_pool_stream(s.pool), histogram, (1), totals, ebb_ones(s, EBB_U8, 5));
    candidate best{};
    ebb_download(&best, ebb_reduce(s, argmax, (9), ebb_reshape(product, 9)));
    return best.value == 3 && best.index == 3 && ebb_item(ebb_select(totals, 0, 1)) == 5;
}

int main(int argc, char **argv) {
    return argc == 2 && total_on(argv[1]) == -22 && every_kind_runs_on(argv[1]) ? 0 : 1;
}
