#include "expr/reductions.h"

#include "expr/effects.h"
#include "expr/operators.h"
#include "expr/promotion.h"
#include "loops/formulas/elementwise.h"
#include "loops/formulas/reductions.h"
#include "loops/formulas/steps.h"

#include <string.h>

enum {
    SUM,
    PROD,
    MEAN,
    MIN,
    MAX,
    ANY,
    ALL,
    ARGMIN,
    ARGMAX
};

const char *const ebb_reduction_names[] = {"sum", "prod", "mean",   "min",    "max",
                                           "any", "all",  "argmin", "argmax", NULL};

/* How each kind combines many terms, and two. */
static const struct {
    const ebb_variant *fold, *map;
} combinations[] = {
    [SUM] = {ebb_sum_variants, ebb_add_variants},
    [PROD] = {ebb_product_variants, ebb_multiply_variants},
    [MEAN] = {ebb_sum_variants, ebb_add_variants},
    [MIN] = {ebb_min_variants, ebb_minimum_variants},
    [MAX] = {ebb_max_variants, ebb_maximum_variants},
    [ANY] = {ebb_max_variants, ebb_maximum_variants},
    [ALL] = {ebb_min_variants, ebb_minimum_variants},
    [ARGMIN] = {ebb_min_variants, ebb_minimum_variants},
    [ARGMAX] = {ebb_max_variants, ebb_maximum_variants},
};

ebb_stage ebb_stage_of_terms(const ebb_request *request) {
    const ebb_case *special = request->special;
    return special && (special->has_no_points || special->pass == 2) ? EBB_NOWHERE : EBB_AT_POINTS;
}

static ebb_dtype result_dtype(int kind, ebb_dtype argument) {
    const bool is_whole = ebb_number_kind_of(argument) <= EBB_INTEGERS;
    switch (kind) {
    case SUM:
    case PROD:
        return !is_whole                                           ? argument
               : ebb_dtype_kind(argument) == EBB_INTERNAL_UNSIGNED ? EBB_U64
                                                                   : EBB_I64;
    case MEAN:
        return is_whole ? EBB_F64 : argument;
    case MIN:
    case MAX:
        return argument;
    default:
        return kind >= ARGMIN ? EBB_I64 : EBB_BOOL;
    }
}

/* Every search is among floats, or among signed integers of 32 or 64 bits. */
static ebb_value key_of(ebb_builder *builder, ebb_value argument) {
    if (ebb_number_kind_of(argument.dtype) > EBB_INTEGERS)
        return argument;
    if (argument.dtype == EBB_U64)
        argument = ebb_apply(builder, ebb_xor_variants, argument,
                             ebb_literal(builder, EBB_U64, &(int64_t){INT64_MIN}));
    return ebb_promote(builder, argument,
                       ebb_common_dtype(argument.dtype, EBB_I32) == EBB_I32 ? EBB_I32 : EBB_I64);
}

/* Along an axis the CPU may combine terms with totals, so there the two have one type. */
static ebb_value term_of(ebb_builder *builder, int kind, ebb_value argument, ebb_folding folding) {
    if (kind >= ARGMIN)
        return key_of(builder, argument);
    if (kind >= ANY)
        return ebb_truth_of(builder, argument);
    return kind == PROD || kind == MEAN || folding.has_axis
               ? ebb_promote(builder, argument, result_dtype(kind, argument.dtype))
               : argument;
}

static bool fold_alike(ebb_folding a, ebb_folding b) {
    return a.has_axis == b.has_axis && a.axis == b.axis && a.keeps_dims == b.keeps_dims;
}

static bool reduce_alike(const ebb_reduction *a, const ebb_reduction *b) {
    return a->formula == b->formula && a->term == b->term && a->place == b->place &&
           a->needs_points == b->needs_points && memcmp(&a->named, &b->named, sizeof a->named) == 0;
}

static ebb_value add_reduction(ebb_builder *builder, int kind, ebb_value term, ebb_folding folding,
                               ebb_dtype dtype) {
    ebb_expression *all = builder->expression;
    const ebb_dtype term_dtype = ebb_node_of(builder, term)->dtype;
    ebb_reduction added = {ebb_find_variant(combinations[kind].fold, term_dtype)->formula,
                           ebb_find_variant(combinations[kind].map, term_dtype)->formula,
                           (uint16_t)term.node,
                           EBB_NO_NODE,
                           .seeks_greatest = kind == ARGMAX,
                           .needs_points = kind == MIN || kind == MAX || kind >= ARGMIN,
                           builder->named,
                           builder->span};
    if (!added.formula)
        return ebb_refuse_as(builder, EBB_MISTAKE_TYPE,
                             "complex numbers have no order. Use abs(...) or real(...)");

    if (all->reduction_count > 0 && !fold_alike(all->folding, folding))
        return ebb_refuse(builder, "the reductions of one call must spell the same axis and "
                                   "keepdims. Split it into several calls");
    /* Of equal terms the first counts. A device could not search with no array but the places. */
    if (kind >= ARGMIN && ebb_node_of(builder, term)->variation < EBB_OF_POINTS)
        return add_reduction(builder, MIN, ebb_integer_literal(builder, 0), folding, dtype);
    all->total_dtype = dtype;
    if (kind >= ARGMIN)
        added.place =
            (uint16_t)ebb_read_index(builder, EBB_AT_POINTS, folding.has_axis, folding.axis).node;
    for (int i = 0; i < all->reduction_count; i++)
        if (reduce_alike(&all->reductions[i], &added))
            return ebb_leaf(builder, EBB_NODE_TOTAL, i, dtype, EBB_OF_POINTS);
    if (all->reduction_count == EBB_MOST_REDUCTIONS)
        return ebb_refuse(builder, "it has over %d reductions. Split it into several calls",
                          EBB_MOST_REDUCTIONS);
    all->folding = folding;
    all->reductions[all->reduction_count] = added;
    ebb_add_effect(builder, (ebb_effect){EBB_TAKE_TERM, EBB_AT_POINTS, added.term,
                                         (uint16_t)all->reduction_count});
    return ebb_leaf(builder, EBB_NODE_TOTAL, all->reduction_count++, dtype, EBB_OF_POINTS);
}

static ebb_value over_count(ebb_builder *builder, ebb_value total, bool has_no_points) {
    const bool is_complex = ebb_number_kind_of(total.dtype) == EBB_COMPLEXES;
    const ebb_dtype dtype = is_complex ? ebb_part_dtype(total.dtype) : total.dtype;
    const ebb_value count = has_no_points
                                ? ebb_real_literal(builder, NAN)
                                : ebb_leaf(builder, EBB_NODE_COUNT, 0, dtype, EBB_OF_NUMBERS);
    if (!is_complex)
        return ebb_over(builder, total, count);
    const ebb_value re = ebb_apply(builder, ebb_real_part_variants, total);
    const ebb_value im = ebb_apply(builder, ebb_imaginary_part_variants, total);
    return ebb_apply(builder, ebb_make_complex_variants, ebb_over(builder, re, count),
                     ebb_over(builder, im, count));
}

ebb_value ebb_reduce_value(ebb_builder *builder, int kind, ebb_value argument,
                           ebb_folding folding) {
    const ebb_case *special = builder->request->special;
    const ebb_dtype dtype = result_dtype(kind, argument.dtype),
                    computed = ebb_computed_dtype(dtype);
    argument.is_weak = false;
    ebb_value total;
    if (special && special->pass == 2) {
        const uint8_t rank = (uint8_t)builder->request->totals->rank;
        total = ebb_read_view(builder, (ebb_view){computed, EBB_TOTALS, .rank = rank});
    } else {
        const bool has_no_points = special && special->has_no_points;
        total =
            has_no_points
                ? ebb_promote(builder, ebb_integer_literal(builder, kind == ALL || kind == PROD),
                              computed)
                : add_reduction(builder, kind, term_of(builder, kind, argument, folding), folding,
                                computed);
        total = kind == MEAN ? over_count(builder, total, has_no_points) : total;
    }
    if (special && special->pass == 1)
        ebb_store_totals(builder, total);
    if (builder->status != EBB_OK)
        return total;
    return (ebb_value){total.node, dtype,
                       .origins = (kind <= MAX ? argument.origins : 0) |
                                  (kind <= PROD || kind >= ARGMIN ? EBB_TOO_NARROW_FOR_COUNTS : 0)};
}
