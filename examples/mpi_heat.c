/* The heat equation across MPI ranks, each with a strip of columns on its own device. The halos and
 * the temporaries are pooled, so only the first step allocates.
 *
 *     mpirun -n 2 mpi_heat cuda
 *
 * It prints a hash of the result, which is the same for any number of ranks. */
#include "stencil_kernels.h"

#include <mpi.h>

enum {
    ROWS = 48,
    COLUMNS = 60,
    STEPS = 100
};

typedef struct {
    int neighbours[2]; /* Left and right. */
    int64_t first;     /* Of this rank's columns. */
    int64_t width;
    ebb_array u; /* With a border of one point. */
} strip;

static void require(ebb_status status) {
    if (status == EBB_OK)
        return;
    fprintf(stderr, "%s\n", ebb_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* A download waits, and an upload has read its source when it returns. So MPI may use the host's
 * buffers at once, and they may end with this function. */
static void exchange_halos(const strip *mine, ebb_array field) {
    EBB_SCOPE(host);
    float *outgoing = ebb_new(host, float, ROWS + 2);
    float *incoming = ebb_new(host, float, ROWS + 2);
    for (int side = 0; side < 2; side++) {
        require(ebb_download(outgoing, ebb_select(field, 1, side ? mine->width : 1)));
        MPI_Sendrecv(outgoing, ROWS + 2, MPI_FLOAT, mine->neighbours[side], 0, incoming, ROWS + 2,
                     MPI_FLOAT, mine->neighbours[!side], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (mine->neighbours[!side] != MPI_PROC_NULL)
            require(ebb_upload(ebb_select(field, 1, side ? 0 : mine->width + 1), incoming));
    }
}

/* The midpoint rule. */
static void step(ebb_pool *pool, const strip *mine, float rate) {
    EBB_SCOPE_ON(s, pool);
    ebb_array midpoint = ebb_zeros(s, EBB_F32, ROWS + 2, mine->width + 2);
    exchange_halos(mine, mine->u);
    ebb_launch(advance, (ROWS, mine->width), midpoint, mine->u, rate / 2, mine->u);
    exchange_halos(mine, midpoint);
    ebb_launch(advance, (ROWS, mine->width), mine->u, mine->u, rate, midpoint);
}

static strip start(ebb_scope s, int rank, int ranks) {
    strip mine = {.neighbours = {rank > 0 ? rank - 1 : MPI_PROC_NULL,
                                 rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL},
                  .first = COLUMNS * rank / ranks};
    mine.width = COLUMNS * (rank + 1) / ranks - mine.first;
    mine.u = ebb_zeros(s, EBB_F32, ROWS + 2, mine.width + 2);
    for (int64_t column = 0; column < mine.width; column++)
        ebb_fill(ebb_slice(ebb_select(mine.u, 1, 1 + column), 0, 10, 30),
                 (double)((mine.first + column) % 7));
    return mine;
}

static uint64_t hash_of(const strip *mine) {
    uint32_t bits[ROWS + 2];
    uint64_t hash = 0;
    for (int64_t column = 0; column < mine->width; column++) {
        require(ebb_download(bits, ebb_select(mine->u, 1, 1 + column)));
        for (int row = 1; row <= ROWS; row++)
            hash += bits[row] * (uint64_t)(2 * ((mine->first + column) * ROWS + row) + 1);
    }
    return hash;
}

static uint64_t allocations_on(const char *device) {
    return ebb_stream_stat(ebb_local_stream(device), EBB_STAT_ALLOCATIONS) +
           ebb_stream_stat(ebb_local_stream("cpu"), EBB_STAT_ALLOCATIONS);
}

/* Gives the hash, and the allocations after the first step. */
static void solve(const char *device, int rank, int ranks, uint64_t results[2]) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    strip mine = start(s, rank, ranks);
    step(s.pool, &mine, 0.2F);
    uint64_t warm = allocations_on(device);
    for (int i = 1; i < STEPS; i++)
        step(s.pool, &mine, 0.2F);
    results[0] = hash_of(&mine);
    results[1] = allocations_on(device) - warm;
}

int main(int argc, char **argv) {
    int rank, ranks;
    uint64_t results[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *device = ebb_device_for_rank(argc > 1 ? argv[1] : "cpu");
    fprintf(stderr, "rank %d uses %s\n", rank, device);
    solve(device, rank, ranks, results);
    MPI_Allreduce(MPI_IN_PLACE, results, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("hash %016" PRIx64 ", with %" PRIu64 " allocations once warm\n", results[0],
               results[1]);
    MPI_Finalize();
    return results[1] > 0;
}
