// Includes kernel files in C++, and launches them on the device that is named.
#include "kernels/language.h"
#include "kernels/structs.h"

#include <complex>
#include <vector>

static_assert(sizeof(pow(1.0F, 2)) == 4 && sizeof(pow(1.0, 2)) == 8, "f32 stays f32");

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

int main(int argc, char **argv) {
    return argc == 2 && total_on(argv[1]) == -22 ? 0 : 1;
}
