#include "gallery/transpose.h"
#include "gallery/gallery.h"

enum {
    ROWS = 37,
    COLUMNS = 70
};

static int64_t tiles_for(int64_t length) {
    return (length + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
}

int main(int argc, char **argv) {
    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array in = ebb_rand(s, EBB_F32, ROWS, COLUMNS);
    ebb_array out = ebb_acquire(s, EBB_F32, COLUMNS, ROWS);
    ebb_launch(transpose, (tiles_for(ROWS), tiles_for(COLUMNS)), out, in);

    static float before[ROWS][COLUMNS], after[COLUMNS][ROWS];
    download_or_exit(after, out);
    download_or_exit(before, in);
    double worst = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            worst = worse(worst, after[j][i], before[i][j]);
    return report("transpose", worst, 0);
}
