#include "ops/blas/batch.h"

#include "array/iterator.h"

/* Axes are matched from the last. One that an array lacks has one element. */
static int64_t dim_from_end(const ebb_array *array, int place) {
    return place <= array->rank ? array->dims[array->rank - place] : 1;
}

ebb_status ebb_find_product_shape(ebb_array *c, const ebb_array *a, const ebb_array *b) {
    c->rank = a->rank > b->rank ? a->rank : b->rank;
    c->dims[c->rank - 1] = dim_from_end(b, 1);
    c->dims[c->rank - 2] = dim_from_end(a, 2);
    for (int place = 3; place <= c->rank; place++) {
        const int64_t of_a = dim_from_end(a, place), of_b = dim_from_end(b, place);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "along axis %d, a has %" PRId64 " matrices and b has %" PRId64
                            ". They must be as many, or one must have 1",
                            -place, of_a, of_b);
        c->dims[c->rank - place] = of_a == 1 ? of_b : of_a;
    }
    return EBB_OK;
}

/* The first element of each product's matrix, along c's batch axes. */
static ebb_array corners_of(const ebb_array *array, const ebb_array *c) {
    ebb_array corners = *array;
    corners.rank = c->rank - 2;
    for (int axis = 0; axis < corners.rank; axis++) {
        const int place = c->rank - axis;
        corners.dims[axis] = c->dims[axis];
        corners.strides[axis] =
            dim_from_end(array, place) > 1 ? array->strides[array->rank - place] : 0;
    }
    return corners;
}

ebb_batch ebb_batch_of(const ebb_array *c, const ebb_array *a, const ebb_array *b) {
    ebb_batch batch = {.count = 1};
    if (c->rank <= 2)
        return batch;
    const ebb_array corners[] = {corners_of(c, c), corners_of(a, c), corners_of(b, c)};
    const size_t size = ebb_element_size(c);
    ebb_cursor cursors[3];
    ebb_iterator merged;
    ebb_iterator_start(&merged, cursors, (const ebb_array *[]){corners, corners + 1, corners + 2},
                       3);
    batch.rank = merged.rank;
    for (int axis = 0; axis < merged.rank; axis++) {
        batch.count *= batch.dims[axis] = (int64_t)merged.dims[axis];
        batch.steps[axis] = (ebb_offsets){(int64_t)(cursors[0].pitches[axis] / size),
                                          (int64_t)(cursors[1].pitches[axis] / size),
                                          (int64_t)(cursors[2].pitches[axis] / size)};
    }
    return batch;
}

/* The array's last two axes become the last two of that rank. */
static ebb_array with_rank(const ebb_array *array, int rank) {
    ebb_array view = *array;
    view.rank = rank;
    for (int place = 1; place <= 2; place++) {
        view.dims[rank - place] = array->dims[array->rank - place];
        view.strides[rank - place] = array->strides[array->rank - place];
    }
    return view;
}

ebb_array ebb_matrix_in(const ebb_array *array, int64_t offset) {
    ebb_array matrix = with_rank(array, 2);
    ebb_array_advance(&matrix, (size_t)offset * ebb_element_size(array));
    return matrix;
}

ebb_array ebb_matrices_by_offset(const ebb_array *array) {
    ebb_array matrices = with_rank(array, 3);
    matrices.dims[0] = matrices.strides[0] = 1;
    for (int axis = 0; axis < array->rank - 2; axis++)
        matrices.dims[0] += (array->dims[axis] - 1) * array->strides[axis];
    return matrices;
}

ebb_array ebb_without_repeats(const ebb_array *array) {
    ebb_array distinct = *array;
    for (int axis = 0; axis < array->rank - 2; axis++)
        if (array->strides[axis] == 0)
            distinct.dims[axis] = 1;
    return distinct;
}

bool ebb_join_batch_to_rows(const ebb_batch *batch, ebb_array *first_c, ebb_array *first_a) {
    const ebb_offsets step = batch->steps[0];
    const int64_t rows = first_c->dims[0];
    if (batch->rank > 1 || step.b != 0 ||
        (batch->rank == 1 && rows > 1 &&
         (step.c != rows * first_c->strides[0] || step.a != rows * first_a->strides[0])))
        return false;
    first_c->dims[0] = first_a->dims[0] = rows * batch->count;
    if (batch->rank == 1 && rows == 1) {
        first_c->strides[0] = step.c;
        first_a->strides[0] = step.a;
    }
    return true;
}
