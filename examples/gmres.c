/* Restarted GMRES on a sparse matrix, on the device that is named. The Hessenberg matrix and its
 * rotations stay on the device too, so a cycle waits once, to learn its residual.
 *
 *     cc -Iexamples examples/gmres.c $(pkg-config --cflags --libs ebbpool) && ./a.out opencl */
#include "gmres_kernels.h"

enum {
    SIDE = 20,
    N = SIDE * SIDE,
    RESTART = 15,
    MOST_CYCLES = 40
};

typedef struct {
    int32_t rows[8 * N], columns[8 * N];
    float values[8 * N];
    int count;
} triplets;

/* Heat flows from one cell into another, unless that is outside the grid. */
static void add_flow(triplets *list, int from, int to_row, int to_column, float rate) {
    const bool is_inside = to_row >= 0 && to_row < SIDE && to_column >= 0 && to_column < SIDE;
    for (int is_gain = 0; is_gain <= is_inside; is_gain++) {
        list->rows[list->count] = is_gain ? to_row * SIDE + to_column : from;
        list->columns[list->count] = from;
        list->values[list->count++] = is_gain ? -rate : rate;
    }
}

/* Diffusion in a wind from the left, which makes the matrix unsymmetric. Each element of the
 * diagonal is given four times. */
static void list_flows(triplets *list) {
    for (int cell = 0; cell < N; cell++) {
        const int row = cell / SIDE, column = cell % SIDE;
        add_flow(list, cell, row - 1, column, 1);
        add_flow(list, cell, row + 1, column, 1);
        add_flow(list, cell, row, column - 1, 1);
        add_flow(list, cell, row, column + 1, 2);
    }
}

/* Extends the basis, whose rows are orthonormal, by its last row times the matrix. Gram-Schmidt
 * runs twice, since one pass leaves too much of the earlier rows in floats. */
static void extend_basis(ebb_pool *pool, ebb_sparse a, ebb_array basis, int j, ebb_array column) {
    EBB_SCOPE_ON(s, pool);
    const ebb_array earlier = ebb_slice(basis, 0, 0, j + 1), next = ebb_select(basis, 0, j + 1);
    const ebb_array overlaps = ebb_slice(column, 0, 0, j + 1), norm = ebb_select(column, 0, j + 1);
    const ebb_array leftovers = ebb_similar(s, overlaps);
    ebb_spmv(next, 1, a, ebb_select(basis, 0, j), 0);
    for (int pass = 0; pass < 2; pass++) {
        ebb_gemv(pass ? leftovers : overlaps, 1, earlier, next, 0);
        ebb_gemv(next, -1, ebb_transpose(earlier), pass ? leftovers : overlaps, 1);
    }
    ebb_axpy(overlaps, 1, leftovers);
    ebb_nrm2_into(norm, next);
    ebb_launch(normalise, (N), next, norm);
}

/* Improves x, and gives the norm of the residual that is left. */
static double run_cycle(ebb_pool *pool, ebb_sparse a, ebb_array b, ebb_array x) {
    EBB_SCOPE_ON(s, pool);
    const ebb_array basis = ebb_acquire(s, EBB_F32, RESTART + 1, N);
    const ebb_array hessenberg = ebb_zeros(s, EBB_F32, RESTART + 1, RESTART);
    const ebb_array rotations = ebb_acquire(s, EBB_F32, RESTART, 2);
    const ebb_array right_side = ebb_acquire(s, EBB_F32, RESTART + 1);
    const ebb_array residual = ebb_select(basis, 0, 0), norm = ebb_select(right_side, 0, 0);
    ebb_copy(residual, b);
    ebb_spmv(residual, -1, a, x, 1);
    ebb_nrm2_into(norm, residual);
    ebb_launch(normalise, (N), residual, norm);

    for (int j = 0; j < RESTART; j++) {
        const ebb_array column = ebb_slice(ebb_select(hessenberg, 1, j), 0, 0, j + 2);
        extend_basis(pool, a, basis, j, column);
        ebb_launch(rotate_column, (1), column, rotations, right_side);
    }

    const ebb_array weights = ebb_slice(right_side, 0, 0, RESTART);
    ebb_trsv(weights, ebb_slice(hessenberg, 0, 0, RESTART), EBB_UPPER);
    ebb_gemv(x, 1, ebb_transpose(ebb_slice(basis, 0, 0, RESTART)), weights, 1);
    return fabs(ebb_item(ebb_select(right_side, 0, RESTART))); /* Any failure surfaces here. */
}

/* Gives false if a warm cycle allocated, or waited more than once. */
static bool solve(ebb_pool *pool, ebb_sparse a, ebb_array b, ebb_array x) {
    const ebb_stat stats[] = {EBB_STAT_LAUNCHES, EBB_STAT_ALLOCATIONS, EBB_STAT_WAITS};
    ebb_stream *stream = ebb_pool_stream(pool);
    bool is_lean = true;
    double residual = INFINITY;
    for (int cycle = 1; cycle <= MOST_CYCLES && residual > 1e-4; cycle++) {
        uint64_t counts[3];
        for (int i = 0; i < 3; i++)
            counts[i] = ebb_stream_stat(stream, stats[i]);
        residual = run_cycle(pool, a, b, x);
        for (int i = 0; i < 3; i++)
            counts[i] = ebb_stream_stat(stream, stats[i]) - counts[i];
        printf("cycle %2d: residual %.1e. Launches: %" PRIu64 ", allocations: %" PRIu64
               ", waits: %" PRIu64 "\n",
               cycle, residual, counts[0], counts[1], counts[2]);
        is_lean &= cycle == 1 || (counts[1] == 0 && counts[2] <= 1);
    }
    return is_lean;
}

static float solution_at(int cell) {
    return (float)(cell % 7 - 3);
}

int main(int argc, char **argv) {
    static triplets list;
    static float elements[N];
    list_flows(&list);
    for (int i = 0; i < list.count; i++)
        elements[list.rows[i]] += list.values[i] * solution_at(list.columns[i]);

    EBB_SCOPE_ON(s, ebb_local_pool(argc > 1 ? argv[1] : "cpu"));
    const ebb_sparse a = ebb_csr_from_triplets(s, ebb_wrap(list.rows, EBB_I32, list.count),
                                               ebb_wrap(list.columns, EBB_I32, list.count),
                                               ebb_wrap(list.values, EBB_F32, list.count), N, N);
    const ebb_array b = ebb_acquire(s, EBB_F32, N), x = ebb_zeros(s, EBB_F32, N);
    ebb_upload(b, elements);
    const bool is_lean = solve(s.pool, a, b, x);

    if (ebb_download(elements, x) != EBB_OK) {
        fprintf(stderr, "%s\n", ebb_last_error());
        return 1;
    }
    int wrong = 0;
    for (int cell = 0; cell < N; cell++)
        wrong += !(fabsf(elements[cell] - solution_at(cell)) < 1e-3F);
    printf("%d of %d elements differ from the known solution\n", wrong, N);
    return wrong > 0 || !is_lean;
}
