/* Runs real work with pooled temporaries and with plain allocation, and checks the answers. */
#include "heat.h"
#include "page_faults.h"
#include "product.h"

#include <ebbpool.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

typedef struct {
    double seconds;
    long page_faults;
} cost;

static cost spent_so_far(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (cost){(double)now.tv_sec + 1e-9 * (double)now.tv_nsec, count_page_faults()};
}

static void print_heading(void) {
    printf("  %-8s %10s %12s %12s  %s\n", "", "time", "allocations", "page faults", "answer");
}

static void print_row(const char *label, cost start, uint64_t allocations, bool right) {
    cost end = spent_so_far();
    printf("  %-8s %7.1f ms %12" PRIu64 " %12ld  %s", label, 1e3 * (end.seconds - start.seconds),
           allocations, end.page_faults - start.page_faults, right ? "right" : "WRONG");
}

static bool solve_heat(const char *label, heat_stepper *step, size_t n, int steps) {
    ebb_pool *pool = ebb_local_pool("cpu");
    uint64_t before = ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS);
    cost start = spent_so_far();
    double error = heat_solve(step, n, steps);
    /* Central differences get the decay rate wrong by (pi h)^2 / 12, which is 0.82 h^2. */
    bool right = error < 1 / (double)((n - 1) * (n - 1));
    uint64_t pooled = ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS) - before;
    print_row(label, start, step == heat_step_malloc ? 5 * (uint64_t)steps : pooled, right);
    printf(" (relative error %.1e)\n", error);
    return right;
}

static bool show_heat(size_t n, int steps) {
    printf("\nThe heat equation on %zu x %zu points, %d RK4 steps, against its exact solution\n", n,
           n, steps);
    print_heading();
    bool right = solve_heat("malloc", heat_step_malloc, n, steps);
    right &= solve_heat("pooled", heat_step_pooled, n, steps);
    return ebb_pool_report(ebb_local_pool("cpu"), EBB_FORMAT_TEXT, stdout) == EBB_OK && right;
}

/* Frames a field of that value with zeros, and keeps one element from each side of the frame. */
static void pad_field(ebb_pool *pool, int64_t rows, int64_t columns, double value, ebb_array kept) {
    EBB_SCOPE_ON(s, pool);
    ebb_array field = ebb_acquire(s, kept.dtype, rows, columns);
    ebb_array padded = ebb_zeros(s, kept.dtype, rows + 2, columns);
    ebb_fill(field, value);
    ebb_copy(ebb_slice(padded, 0, 1, rows + 1), field);
    ebb_copy(kept, ebb_slice(ebb_reshape(padded, ebb_length(padded)), 0, columns - 1, columns + 1));
}

static bool change_shapes(const char *label, ebb_pool *pool, ebb_dtype dtype, int rounds) {
    cost start = spent_so_far();
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, pool);
    ebb_array kept = ebb_acquire(s, dtype, rounds, 2);
    for (int i = 0; i < rounds; i++)
        pad_field(pool, 500 + i * 371 % 1500, 500 + i * 977 % 1500, i + 1, ebb_select(kept, 0, i));

    /* The only wait. A failure in any call above would surface here. */
    ebb_array results = ebb_similar(host, kept);
    bool right = ebb_copy(results, kept) == EBB_OK;
    for (int i = 0; right && i < rounds; i++) {
        ebb_array pair = ebb_select(results, 0, i);
        right = ebb_item(ebb_select(pair, 0, 0)) == 0 && ebb_item(ebb_select(pair, 0, 1)) == i + 1;
    }
    print_row(label, start, ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS), right);
    printf("\n");
    return right;
}

static bool show_shapes(const char *device, int rounds) {
    ebb_dtype dtype = ebb_device_supports(device, EBB_F64) ? EBB_F64 : EBB_F32;
    printf("\n%d rounds of fills and copies over %s arrays of changing shape, on %s\n", rounds,
           ebb_dtype_name(dtype), device);
    ebb_pool *plain = ebb_pool_create(device);
    ebb_pool *pooled = ebb_pool_create(device);
    if (ebb_pool_set_mode(plain, EBB_MODE_OFF) != EBB_OK ||
        ebb_pool_set_mode(pooled, EBB_MODE_TRACK) != EBB_OK) {
        printf("  %s\n", ebb_last_error());
        return false;
    }
    print_heading();
    bool right = change_shapes("plain", plain, dtype, rounds);
    right &= change_shapes("pooled", pooled, dtype, rounds);
    right &= ebb_pool_report(pooled, EBB_FORMAT_TEXT, stdout) == EBB_OK;
    return ebb_pool_destroy(plain) == EBB_OK && ebb_pool_destroy(pooled) == EBB_OK && right;
}

static bool time_product(const char *label, const char *device, int64_t n, bool is_warm) {
    ebb_stream *stream = ebb_local_stream(device);
    ebb_seed((uint64_t)n);
    double expected = expected_product_sum(n);
    uint64_t allocations = ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS);
    ebb_seed((uint64_t)n);
    cost start = spent_so_far();
    bool right = fabs(product_sum(device, n) / expected - 1) < 1e-5;
    allocations = ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) - allocations;
    print_row(label, start, allocations, right);
    printf(" (n = %" PRId64 ")\n", n);
    return right && !(is_warm && allocations > 0);
}

static bool show_products(const char *device, int64_t largest) {
    printf("\nThe sum of a product of random matrices, on %s. A first pass also compiles kernels\n",
           device);
    print_heading();
    bool right = true;
    for (int64_t n = 100; n <= largest; n *= 10) {
        right &= time_product("first", device, n, false);
        right &= time_product("warm", device, n, true);
    }
    return right;
}

static bool show_device(const char *device, bool quick) {
    return show_shapes(device, quick ? 5 : 100) && show_products(device, quick ? 100 : 1000);
}

int main(int argc, char **argv) {
    bool quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    const char *only = argv[1 + quick];
    if (argc > 2 + quick || (only && only[0] == '-')) {
        fprintf(stderr, "usage: %s [--quick] [device]\n", argv[0]);
        return 2;
    }
    puts("Devices");
    ebb_print_devices(stdout);
    bool right = quick ? show_heat(64, 50) : show_heat(512, 500);
    for (int i = 0; i < (only ? 1 : ebb_device_count()); i++)
        right &= show_device(only ? only : ebb_device_name(i), quick);
    return !right;
}
