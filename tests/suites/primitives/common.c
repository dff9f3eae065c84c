#include "suites/primitives/common.h"

bool tries_all_types(void) {
    return device_is("cpu") || getenv("ALL_TYPES");
}

ebb_dtype choose_type(bench b, const ebb_dtype *list, size_t count) {
    const ebb_dtype chosen = narrowed(list[choose(b, tries_all_types() ? (int64_t)count : 1)]);
    return chosen == EBB_U64 && !IS_EXACT_WIDE ? EBB_I64 : chosen;
}

ebb_dtype choose_moved_type(bench b) {
    static const ebb_dtype types[] = {EBB_F32, EBB_U8, EBB_F16, EBB_I64, EBB_C64, EBB_C128};
    return CHOOSE_TYPE(b, types);
}

int trials(void) {
    return (device_is("cpu") ? 200 : 50) * (getenv("ALL_TYPES") ? 5 : 1);
}

int64_t choose_length(bench b, int trial, int64_t most) {
    if (trial < 12)
        return trial;
    const int64_t power = (int64_t)1 << choose(b, 64 - __builtin_clzll((uint64_t)most));
    const int64_t length = choose(b, 3) ? power + choose(b, power) : power - 1 + choose(b, 3);
    return length < most ? length : most;
}

shape choose_shape_around(bench b, int64_t length, bool is_last) {
    const int rank = 1 + (int)choose(b, length > 5000 ? 2 : 3);
    shape chosen = choose_shape(b, rank, length > 200 ? 3 : rank == 2 ? 70 : 6);
    chosen.dims[is_last ? rank - 1 : 0] = length;
    return chosen;
}

/* Where the reference is only a double, integers keep to 32 bits, so that it holds their sums. */
sample choose_sample(bench b, ebb_dtype dtype, shape of) {
    const sample made = make_sample(b, dtype, of,
                                    choose(b, 2)   ? PACKED
                                    : choose(b, 2) ? PADDED
                                                   : SCATTERED);
    if (IS_EXACT_WIDE || dtype != EBB_I64)
        return made;
    for (int64_t i = 0; i < made.length; i++)
        made.values[i] = (uint32_t)(int64_t)creall(made.values[i]);
    upload_sample(b, made);
    return made;
}

sample choose_indices(bench b, int64_t count, int64_t limit) {
    sample indices = choose_sample(b, choose(b, 2) ? EBB_I32 : EBB_I64, (shape){1, {count}});
    for (int64_t i = 0; i < count; i++)
        indices.values[i] = choose(b, limit);
    upload_sample(b, indices);
    return indices;
}

static uint64_t bits_of(exact integer) {
    return creall(integer) < 0 ? (uint64_t)(int64_t)creall(integer) : (uint64_t)creall(integer);
}

exact plus(ebb_dtype dtype, exact a, exact b) {
    if (is_integer(dtype))
        return wrapped_to(dtype, bits_of(a) + bits_of(b));
    if (epsilon_of(dtype) == FLT_EPSILON)
        return (float complex)a + (float complex)b;
    return (double complex)a + (double complex)b;
}

void check_values(bench b, sample expected) {
    const exact *found = download_exactly(b, expected.view);
    for (int64_t i = 0; i < expected.length; i++)
        CHECK(found[i] == expected.values[i]);
    check_frame(b, expected);
}

size_t size_of(ebb_array array) {
    return (size_t)ebb_length(array) * ebb_dtype_size(array.dtype);
}

char *bytes_of(bench b, ebb_array array) {
    char *bytes = ebb_new_of(b.host, array.dtype, (size_t)ebb_length(array));
    CHECK_OK(ebb_download((void *)bytes, array));
    return bytes;
}
