/* Users' kernels, beside the plain loops of formula_loops.c. */
#include "formula_loops.h"
#include "layouts.h"
#include "sweep.h"

#undef TO_half
#undef FROM_half
#include "formula_kernels.h"

#define OF_KERNELS(name, target) \
    { "kernels: " name, target, .allowance = CALL_ALLOWANCE }

static const family arithmetic = OF_KERNELS("arithmetic", 0.95);
static const family sums = OF_KERNELS("reductions", 0.95);
static const family choices = OF_KERNELS("fmax and f16", 0.9);
static const family roots = OF_KERNELS("sqrt, in cache", 2);
static const family maths = OF_KERNELS("exp, log, tanh, sin and erf, in cache", 2.5);
static const family powers = OF_KERNELS("pow, in cache", 1.6);
static const family swapped = OF_KERNELS("indices swapped", 0.95);
static const family mixed = OF_KERNELS("one input broadcast or transposed", 0.9);
static const family partial = OF_KERNELS("a total for each row", 0.9);

/* Cells of arithmetic and reductions count here instead, in a build for any x86-64. */
static const family portable = {"kernels: at -O2, in cache", 0.95, 1.5, CALL_ALLOWANCE};

/* Up to this many elements, a dozen arrays fit in the last cache. */
#define MOST_IN_CACHE (333 * 333)

ebb_array operands[12], totals;
float half_of_one = 0.5F;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
/* clang-format off */

#define OPERAND(T, name, number) , operands[number]
#define ONE_MORE(T, name, number) + 1
#define SIDE(family, axis, margin) operands[0].dims[&family == &swapped ? !axis : axis] - margin
#define LAUNCH(name, family, arrays, margin, T, ...)                                               \
    static void name##_##T##_by_kernel(void) {                                                     \
        ebb_launch(name##_##T, (SIDE(family, 0, margin), SIDE(family, 1, margin)),                 \
                   half_of_one arrays(OPERAND, OPERAND, T));                                       \
    }
#define REDUCE(name, family, arrays, margin, T, ...)                                               \
    static void name##_##T##_by_kernel(void) {                                                     \
        ebb_reduce_into(totals, name##_##T, (SIDE(family, 0, margin), SIDE(family, 1, margin)),    \
                        half_of_one arrays(OPERAND, OPERAND, T));                                  \
    }
#define DESCRIBE(name, family, arrays, margin, T, ...)                                             \
    {#name, &family, DTYPE_OF_##T, 0 arrays(ONE_MORE, ONE_MORE, T), margin,                   \
     name##_##T##_by_kernel, name##_##T##_by_hand},
#define DTYPE_OF_half EBB_F16
#define DTYPE_OF_float EBB_F32
#define DTYPE_OF_double EBB_F64

EACH_FORMULA(LAUNCH, REDUCE)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const char *name;
    const family *kind;
    ebb_dtype dtype;
    int arrays;
    int margin;
    void (*ours)(void);
    void (*rival)(void);
} formula;

static const formula formulas[] = {EACH_FORMULA(DESCRIBE, DESCRIBE){
    "row_totals", &partial, EBB_F32, 1, 0, total_float_by_kernel, row_totals_by_hand}};

typedef struct {
    const char *name;
    maker *most;
    maker *third; /* For a formula of three arrays, if that one differs. */
} layout;

static const layout layouts[] = {{"dense", .most = numbers},
                                 {"sliced", .most = sliced},
                                 {"column-major", .most = transposed},
                                 {"broadcast-column", numbers, .third = one_column},
                                 {"transposed", numbers, .third = transposed}};

static const family *family_of(const formula *what, const layout *form, int64_t elements) {
    const bool has_maths = what->kind == &roots || what->kind == &maths || what->kind == &powers;
    if (has_maths)
        return elements <= MOST_IN_CACHE ? what->kind : NULL;
    if (form->third)
        return &mixed;
#ifndef __AVX2__
    if ((what->kind == &arithmetic || what->kind == &sums) && elements <= MOST_IN_CACHE)
        return &portable;
#endif
    return what->kind;
}

static void time_formula(const formula *what, const layout *form, const shape *size) {
    const family *kind = family_of(what, form, size->rows * size->columns);
    if (!kind || (form->third && (what->arrays != 3 || what->kind == &swapped)) ||
        size->rows <= what->margin ||
        !start_cell(kind, "kernel %s %s %s %s", what->name, ebb_dtype_name(what->dtype), form->name,
                    size->name))
        return;
    EBB_SCOPE(s);
    for (int i = 0; i < what->arrays; i++)
        operands[i] = (i == 2 && form->third ? form->third : form->most)(s, what->dtype, size->rows,
                                                                         size->columns);
    if (what->arrays < 3)
        operands[2] = operands[0];
    totals =
        what->kind == &partial ? ebb_zeros(s, what->dtype, size->rows) : ebb_zeros(s, what->dtype);
    time_cell(what->ours, what->rival);
}

SWEEP(kernels) {
    (void)portable;
    for (size_t what = 0; what < COUNT_OF(formulas); what++)
        for (size_t form = 0; form < COUNT_OF(layouts); form++)
            for (size_t size = 0; size < COUNT_OF(shapes); size++)
                time_formula(&formulas[what], &layouts[form], &shapes[size]);
}
