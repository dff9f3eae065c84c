#include "gallery/argmax.h"
#include "gallery/gallery.h"

enum {
    N = 20000
};

int main(int argc, char **argv) {
    static float values[N]; /* The largest comes several times. */
    int expected = 0;
    for (int i = 0; i < N; i++) {
        values[i] = (float)(i * 37 % 4999);
        expected = values[i] > values[expected] ? i : expected;
    }

    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array x = ebb_acquire(s, EBB_F32, N);
    ebb_upload(x, values);
    candidate best;
    download_or_exit(&best, ebb_reduce(s, argmax, (N), x));

    printf("x[%" PRId64 "] = %g\n", best.index, best.value);
    return report("argmax",
                  worse(worse(0, best.value, values[expected]), (double)best.index, expected), 0);
}
