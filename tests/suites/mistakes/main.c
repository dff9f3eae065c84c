#include "kernels.h"

/* The preprocessor takes its commas for the ends of arguments. */
#define EIGHT 0, 0, 0, 0, 0, 0, 0, -0.5F
#ifdef __cplusplus
#define LONG_LITERAL                                               \
    table {                                                        \
        { EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT } \
    }
#else
#define LONG_LITERAL                                               \
    (table) {                                                      \
        { EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT } \
    }
#endif

int main(void) {
    EBB_SCOPE(s);
    const int64_t n = 64;
    ebb_array v = ebb_ones(s, EBB_F32, n);
    ebb_array w = ebb_ones(s, EBB_F32, n);
    box boxed = {v, 2};
    ebb_launch(saxpy, (n), w, 2, v);
    ebb_launch(mirror, (1), w);
    ebb_launch(look_up, (2), v, 0, LONG_LITERAL);
    return ebb_item(ebb_reduce(s, total, (n), boxed, w)) > 0;
}
