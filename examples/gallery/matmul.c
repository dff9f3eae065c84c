#include "gallery/matmul.h"
#include "gallery/gallery.h"

enum {
    M = 35,
    N = 20,
    K = 50
};

int main(int argc, char **argv) {
    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array a = ebb_rand(s, EBB_F32, M, K);
    ebb_array b = ebb_rand(s, EBB_F32, K, N);
    ebb_array c = ebb_acquire(s, EBB_F32, M, N);
    ebb_launch(matmul, ((M + TILE - 1) / TILE, (N + TILE - 1) / TILE), c, a, b);

    static float left[M][K], right[K][N], product[M][N];
    download_or_exit(product, c);
    download_or_exit(left, a);
    download_or_exit(right, b);
    double worst = 0;
    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            double sum = 0;
            for (int k = 0; k < K; k++)
                sum += (double)left[i][k] * right[k][j];
            worst = worse(worst, product[i][j], sum);
        }
    }
    return report("matrix product", worst, 2e-5);
}
