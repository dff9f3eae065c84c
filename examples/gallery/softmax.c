#include "gallery/softmax.h"
#include "gallery/gallery.h"

enum {
    ROWS = 13,
    COLUMNS = 300
};

int main(int argc, char **argv) {
    static float scores[ROWS][COLUMNS], shares[ROWS][COLUMNS];
    for (int i = 0; i < ROWS; i++) /* In most rows, exp of a score overflows a float. */
        for (int j = 0; j < COLUMNS; j++)
            scores[i][j] = (float)(40 * i) + (float)((i + j * j) % 23) / 4;

    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array x = ebb_acquire(s, EBB_F32, ROWS, COLUMNS);
    ebb_array out = ebb_similar(s, x);
    ebb_upload(x, scores);
    softmax(s.pool, out, x);

    download_or_exit(shares, out);
    double worst = 0;
    for (int i = 0; i < ROWS; i++) {
        double total = 0;
        for (int j = 0; j < COLUMNS; j++)
            total += exp((double)scores[i][j]);
        for (int j = 0; j < COLUMNS; j++)
            worst = worse(worst, shares[i][j] * total / exp((double)scores[i][j]), 1);
    }
    return report("softmax", worst, 1e-5);
}
