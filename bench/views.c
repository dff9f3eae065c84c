/* Fills, copies and additions of views on a device, beside the plainest kernels. */
#include "views.h"
#include "bench.h"

static ebb_array out, a;

#define PASS(name, statement)                                             \
    static void name(size_t unused) {                                     \
        (void)unused;                                                     \
        statement;                                                        \
        require(ebb_stream_wait(ebb_array_stream(out)) == EBB_OK, #name); \
    }
#define LAUNCH(kernel, ...) \
    ebb_launch(kernel, (out.dims[0], out.dims[1], out.dims[2]), out, __VA_ARGS__)

PASS(our_fill, ebb_fill(out, 0.1))
PASS(users_fill, LAUNCH(plain_fill, 0.1))
PASS(our_copy, ebb_copy(out, a))
PASS(users_copy, LAUNCH(plain_copy, a))
PASS(our_add, ebb_add(out, a, a))
PASS(users_add, LAUNCH(plain_add, a, a))

static void compare(const char *device, const char *label, ebb_array target, ebb_array source) {
    static const contender pairs[][2] = {
        {{"ebb_fill", .pass = our_fill}, {"a plain kernel", .pass = users_fill}},
        {{"ebb_copy", .pass = our_copy}, {"a plain kernel", .pass = users_copy}},
        {{"ebb_add", .pass = our_add}, {"a plain kernel", .pass = users_add}}};
    out = target;
    a = source;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        result medians[2];
        run_race(&(race){device, pairs[i], 2, .rounds = 9, .in_process = true}, 0, label, medians);
        judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1.2,
              "%s, %s: %s / a plain kernel", device, label, pairs[i][0].name);
    }
}

static ebb_array interior(ebb_array cube) {
    for (int axis = 0; axis < 3; axis++)
        cube = ebb_slice(cube, axis, 1, cube.dims[axis] - 1);
    return cube;
}

void bench_views_on(const char *device) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    ebb_array target = ebb_zeros(s, EBB_F64, 256, 256, 256);
    ebb_array source = ebb_ones(s, EBB_F64, 256, 256, 256);
    compare(device, "256^3", target, source);
    compare(device, "the interior of 256^3", interior(target), interior(source));
    compare(device, "a face of 256^3", ebb_slice(target, 2, 0, 1), ebb_slice(source, 2, 1, 2));
    compare(device, "2048^2 from its transpose",
            ebb_slice(ebb_reshape(target, 4, 2048, 2048), 0, 0, 1),
            ebb_swap_axes(ebb_slice(ebb_reshape(source, 4, 2048, 2048), 0, 0, 1), 1, 2));
}
