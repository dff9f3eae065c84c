#include "gallery/histogram.h"
#include "gallery/gallery.h"

enum {
    N = 40000
};

int main(int argc, char **argv) {
    static uint8_t text[N];
    int32_t expected[BINS] = {0}, actual[BINS];
    for (uint32_t i = 0; i < N; i++) {
        text[i] = (uint8_t)(i * i >> 5);
        expected[text[i]]++;
    }

    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array bytes = ebb_acquire(s, EBB_U8, N);
    ebb_array totals = ebb_zeros(s, EBB_I32, BINS);
    ebb_upload(bytes, text);
    ebb_launch(histogram, ((N + BYTES_PER_GROUP - 1) / BYTES_PER_GROUP), totals, bytes);

    download_or_exit(actual, totals);
    double worst = 0;
    for (int bin = 0; bin < BINS; bin++)
        worst = worse(worst, actual[bin], expected[bin]);
    return report("histogram", worst, 0);
}
