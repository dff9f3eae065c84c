#include "expr/uniform.h"

#include "loops/formulas/conversions.h"

#include <math.h>

/* Doubles find the result of integers to within this share of the largest number involved. A result
 * that has wrapped around is far further off. */
#define ROUNDING 1e-12

static void run_once(const ebb_formula *formula, void *result, void *const inputs[]) {
    ebb_track tracks[EBB_MOST_PARAMETERS];
    tracks[0] = (ebb_track){.data = result};
    for (int i = 1; i < formula->arrays; i++)
        tracks[i] = (ebb_track){.data = inputs[i - 1]};
    formula->strided[ebb_level](tracks, 1, 1);
}

double ebb_as_double(ebb_dtype dtype, const void *element) {
    double number;
    run_once(ebb_find_variant(ebb_conversions_from(dtype), EBB_F64)->formula, &number,
             (void *[]){(void *)element});
    return number;
}

static ebb_status check_exact(const ebb_node *nodes, const ebb_node *node, const void *result,
                              void *const inputs[]) {
    const int count = ebb_input_count(node);
    const double found = ebb_as_double(node->dtype, result);
    double given[2] = {0}, largest = fabs(found);
    for (int i = 0; i < count; i++) {
        given[i] = ebb_as_double(nodes[node->inputs[i]].dtype, inputs[i]);
        largest = fmax(largest, fabs(given[i]));
    }
    double expected = given[0];
    if (node->operation && given[count - 1] != 0) /* A division by 0 gives 0 on purpose. */
        run_once(ebb_find_variant(node->operation, EBB_F64)->formula, &expected,
                 (void *[]){given, given + 1});
    else if (node->operation)
        return EBB_OK;
    if (fabs(expected - found) <= ROUNDING * largest)
        return EBB_OK;
    return ebb_classify(EBB_MISTAKE_OVERFLOW,
                        ebb_fail(EBB_ERROR_ARGUMENT, "%s cannot hold %.15g. %s",
                                 ebb_dtype_name(node->dtype), expected,
                                 node->operation
                                     ? "Make one side a float, as 2.0 or f64(n) are"
                                     : "Give the array a wider type, as i64(x) or f32(x) do"));
}

ebb_status ebb_compute_node(const ebb_node *nodes, const ebb_node *node, void *result,
                            void *const inputs[]) {
    run_once(node->formula, result, inputs);
    return node->must_be_exact ? check_exact(nodes, node, result, inputs) : EBB_OK;
}
