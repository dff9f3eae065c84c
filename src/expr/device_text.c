#include "expr/device_text.h"

#include "base/embedded.h"
#include "expr/promotion.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const ebb_plan *plan;
    const ebb_expression *all;
    const bool *is_parameter;
} subject;

const char *ebb_spelled_dtype(ebb_dtype dtype) {
    static const struct {
        ebb_dtype dtype;
        const char *name;
    } types[] = {{EBB_F64, "double"},    {EBB_F32, "float"},    {EBB_F16, "ebb_f16"},
                 {EBB_BF16, "ebb_bf16"}, {EBB_I64, "int64_t"},  {EBB_I32, "int32_t"},
                 {EBB_I16, "int16_t"},   {EBB_I8, "int8_t"},    {EBB_U64, "uint64_t"},
                 {EBB_U32, "uint32_t"},  {EBB_U16, "uint16_t"}, {EBB_U8, "uint8_t"},
                 {EBB_C128, "ebb_c128"}, {EBB_C64, "ebb_c64"}};
    for (size_t i = 0; i < EBB_COUNT_OF(types); i++)
        if (types[i].dtype == dtype)
            return types[i].name;
    return "truth";
}

/* Its fields are in the order of the reductions, and an argmin's place comes before its term. */
ebb_dtype ebb_dtype_of_totals(const ebb_expression *expression) {
    size_t size = 0, alignment = 1;
    for (int i = 0; i < expression->reduction_count; i++) {
        const ebb_reduction *reduction = &expression->reductions[i];
        const ebb_dtype fields[] = {EBB_I64, reduction->formula->fold->reducer.dtype};
        for (int field = !ebb_finds_place(reduction); field < 2; field++) {
            alignment = ebb_larger(alignment, ebb_internal_alignment(fields[field]));
            size = ebb_round_up(size, ebb_internal_alignment(fields[field])) +
                   ebb_internal_size(fields[field]);
        }
    }
    return expression->reduction_count == 1 && !ebb_finds_place(expression->reductions)
               ? expression->reductions->formula->fold->reducer.dtype
               : ebb_dtype_opaque(ebb_round_up(size, alignment), alignment);
}

static bool is_computed(const subject *of, int node) {
    return of->plan->is_needed[node] && of->all->nodes[node].kind == EBB_NODE_FORMULA &&
           of->all->nodes[node].variation >= EBB_OF_SCALARS;
}

static bool is_first_use_of_formula(const subject *of, int node) {
    for (int earlier = 0; earlier < node; earlier++)
        if (is_computed(of, earlier) &&
            of->all->nodes[earlier].formula == of->all->nodes[node].formula)
            return false;
    return is_computed(of, node);
}

/* Its result is rounded or wrapped around as if it had been stored. */
static void write_function(ebb_writer *writer, const ebb_formula *formula) {
    const char *result = formula->parameters->type;
    ebb_write(writer, "%s\nstatic inline value_%s step_%s(", formula->definitions, result,
              formula->name);
    for (int i = 1; i < formula->arrays; i++)
        ebb_write(writer, "%svalue_%s %s", i > 1 ? ", " : "", formula->parameters[i].type,
                  formula->parameters[i].name);
    ebb_write(
        writer,
        ") {\n    value_%s out;\n    MAP;\n    return widen_%s(narrow_%s(out));\n}\n#undef MAP\n",
        result, result, result);
}

static void write_bits(ebb_writer *writer, ebb_dtype dtype, const unsigned char *bytes) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, ebb_internal_size(dtype));
    const char *type = ebb_spelled_dtype(dtype);
    if (ebb_is_real_float(dtype))
        ebb_write(writer, "of_bits_%s(0x%" PRIx64 "UL)", type, bits);
    else
        ebb_write(writer, "(%s)0x%" PRIx64 "UL", type, bits);
}

static void write_literal(ebb_writer *writer, const ebb_node *node) {
    if (ebb_number_kind_of(node->dtype) != EBB_COMPLEXES) {
        write_bits(writer, node->dtype, node->literal.bytes);
        return;
    }
    const ebb_dtype part = ebb_part_dtype(node->dtype);
    ebb_write(writer, "make_%s(", ebb_spelled_dtype(node->dtype));
    write_bits(writer, part, node->literal.bytes);
    ebb_write(writer, ", ");
    write_bits(writer, part, node->literal.bytes + ebb_internal_size(part));
    ebb_write(writer, ")");
}

static void write_value(ebb_writer *writer, const subject *of, int number) {
    const ebb_node *node = &of->all->nodes[number];
    if (of->is_parameter[number]) {
        ebb_write(writer, "widen_%s(n%d)", ebb_spelled_dtype(node->dtype), number);
    } else if (node->kind == EBB_NODE_LITERAL) {
        write_literal(writer, node);
    } else if (node->kind == EBB_NODE_LOAD) {
        ebb_write(writer, "v%d", node->source);
    } else if (node->kind == EBB_NODE_TOTAL) {
        ebb_write(writer, "total.%s_%d",
                  ebb_finds_place(&of->all->reductions[node->source]) ? "place" : "value",
                  node->source);
    } else {
        ebb_write(writer, "step_%s(", node->formula->name);
        for (int i = 0; i < ebb_input_count(node); i++)
            ebb_write(writer, "%sx%d", i > 0 ? ", " : "", node->inputs[i]);
        ebb_write(writer, ")");
    }
}

/* A store rounds a float to 16 bits by itself. */
static int stored_node(const ebb_expression *all, int number) {
    const ebb_node *node = &all->nodes[number];
    const bool only_rounds = node->kind == EBB_NODE_FORMULA && node->variation >= EBB_OF_SCALARS &&
                             ebb_computed_dtype(node->dtype) != node->dtype &&
                             all->nodes[node->inputs[0]].dtype == EBB_F32;
    return only_rounds ? node->inputs[0] : number;
}

/* The value of node n is xn. All loads come before the first store. */
static void write_stage(ebb_writer *writer, const subject *of, const char *macro, ebb_stage stage) {
    const ebb_expression *all = of->all;
    bool is_used[EBB_MOST_NODES] = {false};
    for (int i = 0; i < all->effect_count; i++)
        is_used[all->effects[i].node] |=
            all->effects[i].stage == stage && all->effects[i].kind != EBB_KEEP;
    for (int i = 0; stage == EBB_AT_POINTS && i < all->reduction_count; i++)
        if (ebb_finds_place(&all->reductions[i]))
            is_used[all->reductions[i].place] = true;
    for (int i = all->node_count - 1; i >= 0; i--)
        for (int input = 0;
             is_used[i] && is_computed(of, i) && input < ebb_input_count(&all->nodes[i]); input++)
            is_used[all->nodes[i].inputs[input]] = true;
    ebb_write(writer, "#define %s", macro);
    for (int i = 0; i < all->node_count; i++) {
        if (!is_used[i])
            continue;
        ebb_write(writer, " \\\n    const value_%s x%d = ", ebb_spelled_dtype(all->nodes[i].dtype),
                  i);
        write_value(writer, of, i);
        ebb_write(writer, ";");
    }
    for (const ebb_effect *effect = all->effects; effect < all->effects + all->effect_count;
         effect++)
        if (effect->stage == stage && effect->kind == EBB_STORE)
            ebb_write(writer, " \\\n    v%d = x%d;", effect->target,
                      stored_node(all, effect->node));
    ebb_write(writer, "\n");
}

static void write_fold(ebb_writer *writer, const ebb_reduction *reduction, int number) {
    const char *type = reduction->formula->parameters->type;
    ebb_write(writer,
              "%s\ntypedef RESULT total_%d;\n"
              "static inline RESULT term_%d(value_%s a) {\n    const %s stored_a = narrow_%s(a);\n "
              "   return TERM;\n}\n"
              "static inline RESULT both_%d(RESULT a, RESULT b) {\n    return COMBINE;\n}\n"
              "#undef RESULT\n#undef TERM\n#undef COMBINE\n",
              reduction->formula->definitions, number, number, type, type, type, number);
}

static void write_combining(ebb_writer *writer, const ebb_expression *all) {
    ebb_write(writer, "static inline totals both_totals(totals a, totals b) {\n");
    for (int i = 0; i < all->reduction_count; i++) {
        if (ebb_finds_place(&all->reductions[i]))
            ebb_write(writer,
                      "    TAKE_BETTER(%c, a.value_%d, a.place_%d, b.value_%d, b.place_%d)\n",
                      all->reductions[i].seeks_greatest ? '>' : '<', i, i, i, i);
        else
            ebb_write(writer, "    a.value_%d = both_%d(a.value_%d, b.value_%d);\n", i, i, i, i);
    }
    ebb_write(writer, "    return a;\n}\n#define COMBINE both_totals(a, b)\n");
}

static void write_reductions(ebb_writer *writer, const subject *of) {
    const ebb_expression *all = of->all;
    for (int i = 0; i < all->reduction_count; i++)
        write_fold(writer, &all->reductions[i], i);
    ebb_write(writer, "typedef struct {\n");
    for (int i = 0; i < all->reduction_count; i++) {
        if (ebb_finds_place(&all->reductions[i]))
            ebb_write(writer, "    int64_t place_%d;\n", i);
        ebb_write(writer, "    total_%d value_%d;\n", i, i);
    }
    ebb_write(writer, "} totals;\n#define RESULT totals\n");
    write_combining(writer, all);
    ebb_write(writer, "#define TERM {");
    for (int i = 0; i < all->reduction_count; i++) {
        if (ebb_finds_place(&all->reductions[i]))
            ebb_write(writer, "x%d, ", all->reductions[i].place);
        ebb_write(writer, "term_%d(x%d), ", i, all->reductions[i].term);
    }
    ebb_write(writer, "}\n");
    write_stage(writer, of, "FINISH_ROW", EBB_AT_FINISH);
}

static void write_all(ebb_writer *writer, const void *given) {
    const subject *of = given;
    EBB_WRITE_EMBEDDED(writer, "src/loops/helpers_of_steps.h");
    for (int i = 0; i < of->all->node_count; i++)
        if (is_first_use_of_formula(of, i))
            write_function(writer, of->all->nodes[i].formula);
    if (of->all->reduction_count > 0)
        write_reductions(writer, of);
    write_stage(writer, of, "MAP", EBB_AT_POINTS);
}

char *ebb_write_definitions(const ebb_plan *plan, const bool is_parameter[]) {
    return ebb_write_text(write_all, &(subject){plan, &plan->expression, is_parameter});
}
