/* Conjugate gradients on a sparse matrix whose rows are split over MPI ranks, each with its own
 * device. A rank's vector is its own elements, and then its *halo*: those that its rows need from
 * other ranks. ebb_take packs what the others need from this one.
 *
 *     mpirun -n 2 mpi_cg cuda */
#include <ebbpool/kernel.h>

#include <mpi.h>

enum {
    N = 1000,
    ROW_LENGTH = 7,
    MOST_STEPS = 200
};

/* The matrix is a graph's Laplacian plus the identity. Nothing below knows the graph's shape. */
static int column_at(int row, int k) {
    static const int offsets[ROW_LENGTH] = {0, 1, -1, 37, -37, 150, -150};
    return (row + offsets[k] + N) % N;
}

static float value_at(int k) {
    return k == 0 ? ROW_LENGTH : -1;
}

static float solution_at(int row) {
    return (float)(row % 11 - 5);
}

static void require(ebb_status status) {
    if (status == EBB_OK)
        return;
    fprintf(stderr, "%s\n", ebb_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* How many elements go to each rank, or come from it, and where they start in a buffer. */
typedef struct {
    int *counts, *starts;
    int total;
} traffic;

typedef struct {
    int first, rows;
    ebb_sparse a;     /* Its columns count within this rank's vector. */
    ebb_array wanted; /* The positions of the elements that other ranks need. */
    traffic sent, received;
} share;

static void lay_out(traffic *flow, int ranks) {
    for (int rank = 0; rank < ranks; rank++) {
        flow->starts[rank] = flow->total;
        flow->total += flow->counts[rank];
    }
}

/* Lists the halo's elements, in the order of their owners. Gives each column's position in this
 * rank's vector. */
static int *find_halo(ebb_scope host, share *mine, int ranks, int *halo) {
    int *positions = ebb_zeros(host, EBB_I32, N).data;
    bool *is_used = ebb_zeros(host, EBB_BOOL, N).data;
    for (int i = 0; i < mine->rows * ROW_LENGTH; i++)
        is_used[column_at(mine->first + i / ROW_LENGTH, i % ROW_LENGTH)] = true;
    for (int owner = 0, found = 0; owner < ranks; owner++) {
        for (int column = N * owner / ranks; column < N * (owner + 1) / ranks; column++) {
            positions[column] = column - mine->first;
            if (!is_used[column] || (positions[column] >= 0 && positions[column] < mine->rows))
                continue;
            positions[column] = mine->rows + found;
            halo[found++] = column - N * owner / ranks;
            mine->received.counts[owner]++;
        }
    }
    return positions;
}

/* Each rank tells the others which of their elements it needs. */
static void ask_for_halo(ebb_scope s, ebb_scope host, share *mine, int ranks, const int *halo) {
    traffic *sent = &mine->sent, *received = &mine->received;
    MPI_Alltoall(received->counts, 1, MPI_INT, sent->counts, 1, MPI_INT, MPI_COMM_WORLD);
    lay_out(received, ranks);
    lay_out(sent, ranks);
    int *wanted = ebb_new(host, int, sent->total);
    MPI_Alltoallv(halo, received->counts, received->starts, MPI_INT, wanted, sent->counts,
                  sent->starts, MPI_INT, MPI_COMM_WORLD);
    mine->wanted = ebb_acquire(s, EBB_I32, sent->total);
    require(ebb_upload(mine->wanted, wanted));
}

static ebb_sparse build_rows(ebb_scope host, const share *mine, const int *positions) {
    const int entries = mine->rows * ROW_LENGTH;
    const ebb_sparse a =
        ebb_csr(ebb_acquire(host, EBB_I32, mine->rows + 1), ebb_acquire(host, EBB_I32, entries),
                ebb_acquire(host, EBB_F32, entries), mine->rows + mine->received.total);
    int *row_starts = a.row_starts.data, *columns = a.columns.data;
    float *values = a.values.data;
    for (int row = 0; row <= mine->rows; row++)
        row_starts[row] = row * ROW_LENGTH;
    for (int i = 0; i < entries; i++) {
        columns[i] = positions[column_at(mine->first + i / ROW_LENGTH, i % ROW_LENGTH)];
        values[i] = value_at(i % ROW_LENGTH);
    }
    return a;
}

static share split(ebb_scope s, ebb_scope host, int rank, int ranks) {
    share mine = {.first = N * rank / ranks};
    mine.rows = N * (rank + 1) / ranks - mine.first;
    for (int i = 0; i < 2; i++)
        *(i ? &mine.sent : &mine.received) =
            (traffic){ebb_zeros(host, EBB_I32, ranks).data, ebb_new(host, int, ranks), 0};
    int *halo = ebb_new(host, int, N);
    const int *positions = find_halo(host, &mine, ranks, halo);
    ask_for_halo(s, host, &mine, ranks, halo);
    const ebb_sparse on_host = build_rows(host, &mine, positions);
    mine.a = ebb_adapt(s, ebb_sparse, &on_host);
    return mine;
}

static void fill_halo(ebb_pool *pool, const share *mine, ebb_array vector) {
    EBB_SCOPE(host);
    float *outgoing = ebb_new(host, float, mine->sent.total);
    float *incoming = ebb_new(host, float, mine->received.total);
    EBB_SCOPE_ON(s, pool);
    const ebb_array packed = ebb_acquire(s, EBB_F32, mine->sent.total);
    ebb_take(packed, vector, mine->wanted);
    require(ebb_download(outgoing, packed));
    MPI_Alltoallv(outgoing, mine->sent.counts, mine->sent.starts, MPI_FLOAT, incoming,
                  mine->received.counts, mine->received.starts, MPI_FLOAT, MPI_COMM_WORLD);
    require(ebb_upload(ebb_slice(vector, 0, mine->rows, vector.dims[0]), incoming));
}

static double dot_of_all(ebb_pool *pool, ebb_array x, ebb_array y) {
    EBB_SCOPE_ON(s, pool);
    double sum = ebb_item(ebb_dot(s, x, y));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

/* x starts as 0, and the residual as the right side. Gives the allocations after the first step. */
static uint64_t solve(ebb_pool *pool, const share *mine, ebb_array x, ebb_array residual) {
    EBB_SCOPE_ON(s, pool);
    const ebb_array with_halo = ebb_acquire(s, EBB_F32, mine->a.column_count);
    const ebb_array direction = ebb_slice(with_halo, 0, 0, mine->rows), image = ebb_similar(s, x);
    ebb_copy(direction, residual);
    double squared = dot_of_all(pool, residual, residual);
    uint64_t warm = 0;
    for (int step = 0; step < MOST_STEPS && squared > 1e-8; step++) {
        fill_halo(pool, mine, with_halo);
        ebb_spmv(image, 1, mine->a, with_halo, 0);
        const double earlier = squared, alpha = squared / dot_of_all(pool, direction, image);
        ebb_axpy(x, alpha, direction);
        ebb_axpy(residual, -alpha, image);
        squared = dot_of_all(pool, residual, residual);
        ebb_scal(direction, squared / earlier);
        ebb_axpy(direction, 1, residual);
        if (step == 0)
            warm = ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_ALLOCATIONS);
    }
    return ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_ALLOCATIONS) - warm;
}

/* Gives the elements that are wrong, and the allocations once warm. On the CPU the device's pool is
 * the host's, so the host's arrays go to its twin. */
static void run(const char *device, int rank, int ranks, uint64_t results[2]) {
    EBB_SCOPE_ON(host, ebb_pool_twin(ebb_local_pool("cpu")));
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    const share mine = split(s, host, rank, ranks);
    float *elements = ebb_zeros(host, EBB_F32, mine.rows).data;
    for (int row = 0; row < mine.rows; row++)
        for (int k = 0; k < ROW_LENGTH; k++)
            elements[row] += value_at(k) * solution_at(column_at(mine.first + row, k));
    const ebb_array x = ebb_zeros(s, EBB_F32, mine.rows), right_side = ebb_similar(s, x);
    require(ebb_upload(right_side, elements));

    results[1] = solve(s.pool, &mine, x, right_side);
    require(ebb_download(elements, x));
    for (int row = 0; row < mine.rows; row++)
        results[0] += !(fabsf(elements[row] - solution_at(mine.first + row)) < 1e-3F);
}

int main(int argc, char **argv) {
    int rank, ranks;
    uint64_t results[2] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *device = ebb_device_for_rank(argc > 1 ? argv[1] : "cpu");
    fprintf(stderr, "rank %d uses %s\n", rank, device);
    run(device, rank, ranks, results);
    MPI_Allreduce(MPI_IN_PLACE, results, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%" PRIu64 " of %d elements differ from the known solution, with %" PRIu64
               " allocations once warm\n",
               results[0], N, results[1]);
    MPI_Finalize();
    return results[0] + results[1] > 0;
}
