/* The BLAS routines that change vectors. */
#include "loops/define.h"
#include "ops/blas/coefficient.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */

#define AXPY(ARRAY, NUMBER, To, T)                                                                 \
    ARRAY(EBB_UPDATED, T, y) ARRAY(EBB_READ, T, x) NUMBER(EBB_COEFFICIENT, T, alpha)
#define SCAL(ARRAY, NUMBER, To, T) ARRAY(EBB_UPDATED, T, x) NUMBER(EBB_COEFFICIENT, T, alpha)
#define ROT(ARRAY, NUMBER, To, T)                                                                  \
    ARRAY(EBB_UPDATED, T, x) ARRAY(EBB_UPDATED, T, y)                                              \
    NUMBER(EBB_COEFFICIENT, T, c) NUMBER(EBB_COEFFICIENT, T, s)
#define ROTG(ARRAY, NUMBER, To, T)                                                                 \
    ARRAY(EBB_UPDATED, T, a) ARRAY(EBB_UPDATED, T, b)                                              \
    ARRAY(EBB_WRITTEN, T, c) ARRAY(EBB_WRITTEN, T, s)

#define FORMULAS_FOR(T)                                                                            \
    EBB_MAP_IF(alpha != 0, axpy_##T, AXPY, T, T, y += alpha * x)                                   \
    EBB_MAP(scal_##T, SCAL, T, T, x *= alpha)                                                      \
    EBB_MAP(rot_##T, ROT, T, T, const T new_x = c * x + s * y; y = c * y - s * x; x = new_x)       \
    EBB_MAP(rotg_##T, ROTG, T, T, find_rotation_##T(&a, &b, &c, &s))

FORMULAS_FOR(double)
FORMULAS_FOR(float)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* The operation's operands are the formula's parameters, in their order. rotg has no
 * coefficients, and takes only scalars. */
static ebb_status run(ebb_operation *operation, const ebb_variant *variants,
                      const ebb_coefficient *const given[]) {
    const ebb_variant *picked;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_variant(variants, operation->operands[0].array->dtype, &picked));
    ebb_formula *formula = picked->formula;
    for (int i = 0; i < formula->arrays; i++)
        EBB_TRY(given ? ebb_check_dims(operation, 0, i) : ebb_check_rank(operation, i, 0));
    ebb_factor factors[2];
    ebb_number numbers[2];
    for (int i = 0; given && i < formula->numbers; i++) {
        EBB_TRY(ebb_check_coefficient(operation, formula->arrays + i, given[i]));
        ebb_factor_from(&factors[i], operation, given[i]);
        numbers[i] = (ebb_number){&factors[i].number, &factors[i].scalar};
    }
    EBB_TRY(ebb_check_apart(operation, true));
    return ebb_operation_map(operation, (ebb_work){formula, .numbers = numbers});
}

/* For axpy, and without x for scal. */
EBB_INTERNAL_INLINE bool run_short(const ebb_variant *variants, const ebb_array *y,
                                   const ebb_array *x, const ebb_coefficient *alpha) {
    const size_t length = ebb_short_run_length(y, true);
    const int count = x ? 2 : 1;
    if ((x && x->rank != y->rank) ||
        (alpha->scalar
             ? length == 0 || !ebb_is_scalar_beside(alpha->scalar, false, y->dtype, y, length)
             : alpha->im != 0))
        return false;
    ebb_element number;
    ebb_track tracks[3];
    tracks[count].data =
        alpha->scalar ? alpha->scalar->data : ebb_convert_number(&number, y->dtype, alpha);
    return ebb_map_at_once(variants, (const ebb_array *[]){y, x}, count, tracks, length);
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_axpy)(ebb_array y, ebb_coefficient alpha, ebb_array x) {
    static const ebb_variant variants[] = {EBB_REAL_VARIANTS(axpy), {0}};
    if (run_short(variants, &y, &x, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do axpy", 1,
                               .operands = {{"y", &y}, {"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, variants, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_scal)(ebb_array x, ebb_coefficient alpha) {
    static const ebb_variant variants[] = {EBB_REAL_VARIANTS(scal), {0}};
    if (run_short(variants, &x, NULL, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do scal", 1, .operands = {{"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, variants, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_rot)(ebb_array x, ebb_array y, ebb_coefficient c, ebb_coefficient s) {
    static const ebb_variant variants[] = {EBB_REAL_VARIANTS(rot), {0}};
    ebb_operation operation = {
        "do rot", 2, .operands = {{"x", &x}, {"y", &y}, {"c", c.scalar}, {"s", s.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, variants, (const ebb_coefficient *[]){&c, &s}));
}

ebb_status ebb_rotg(ebb_array a, ebb_array b, ebb_array c, ebb_array s) {
    static const ebb_variant variants[] = {EBB_REAL_VARIANTS(rotg), {0}};
    ebb_operation operation = {"do rotg", 4,
                               .operands = {{"a", &a}, {"b", &b}, {"c", &c}, {"s", &s}}};
    return ebb_operation_end(&operation, run(&operation, variants, NULL));
}
