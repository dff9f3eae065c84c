#include "expr/builder.h"

#include "expr/promotion.h"
#include "expr/uniform.h"
#include "loops/formulas/conversions.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The parser makes node 0 the literal false. */
static const ebb_value harmless = {0, EBB_BOOL, .is_weak = true};

void ebb_take_failure(ebb_builder *builder) {
    builder->status = ebb_point_at(builder->request->call->text, builder->span);
}

ebb_value ebb_refuse_as(ebb_builder *builder, ebb_mistake mistake, const char *format, ...) {
    if (builder->status != EBB_OK)
        return harmless;
    char message[EBB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ebb_set_error(EBB_ERROR_ARGUMENT, "%s", message);
    ebb_classify_error(mistake);
    ebb_take_failure(builder);
    return harmless;
}

/* A list doubles whenever its count reaches a power of two. */
bool ebb_make_room(ebb_builder *builder, void *list, size_t item_size, int count, int most,
                   const char *what) {
    if (count == most)
        ebb_refuse(builder, "it has over %d %s. Split it into several calls", most, what);
    if (builder->status == EBB_OK && (count & (count - 1)) == 0) {
        void *items;
        memcpy(&items, list, sizeof items);
        items = realloc(items, (count ? 2 * (size_t)count : 1) * item_size);
        if (items)
            memcpy(list, &items, sizeof items);
        else
            builder->status = ebb_fail_host_memory();
    }
    return builder->status == EBB_OK;
}

static bool are_equal(const ebb_node *a, const ebb_node *b) {
    return a->kind == b->kind && a->formula == b->formula && a->dtype == b->dtype &&
           a->source == b->source && a->must_be_exact == b->must_be_exact &&
           memcmp(a->inputs, b->inputs, sizeof a->inputs) == 0 &&
           memcmp(a->literal.bytes, b->literal.bytes, sizeof a->literal.bytes) == 0;
}

int ebb_add_node(ebb_builder *builder, ebb_node node) {
    ebb_expression *all = builder->expression;
    for (int i = 0; i < all->node_count; i++)
        if (are_equal(&all->nodes[i], &node))
            return i;
    if (!ebb_make_room(builder, &all->nodes, sizeof node, all->node_count, EBB_MOST_NODES,
                       "different values"))
        return harmless.node;
    node.span = builder->span;
    all->nodes[all->node_count] = node;
    return all->node_count++;
}

static ebb_value unless_failed(const ebb_builder *builder, ebb_value value) {
    return builder->status == EBB_OK ? value : harmless;
}

/* One of literals becomes a literal at once. */
static int add_formula(ebb_builder *builder, ebb_node node) {
    if (builder->status != EBB_OK)
        return harmless.node;
    ebb_node *nodes = builder->expression->nodes;
    void *literals[3] = {NULL};
    node.kind = EBB_NODE_FORMULA;
    for (int i = 0; i < ebb_input_count(&node); i++) {
        ebb_node *input = &nodes[node.inputs[i]];
        node.variation = input->variation > node.variation ? input->variation : node.variation;
        literals[i] = &input->literal;
    }
    if (node.variation > EBB_OF_LITERALS)
        return ebb_add_node(builder, node);
    ebb_node literal = {.dtype = node.dtype};
    if (ebb_compute_node(nodes, &node, &literal.literal, literals) != EBB_OK)
        ebb_take_failure(builder);
    return ebb_add_node(builder, literal);
}

static int convert(ebb_builder *builder, int node, ebb_dtype to, bool must_be_exact) {
    const ebb_dtype from = builder->expression->nodes[node].dtype;
    if (from == to)
        return node;
    const ebb_formula *formula = ebb_find_variant(ebb_conversions_from(from), to)->formula;
    if (!formula)
        return ebb_refuse_as(builder, EBB_MISTAKE_LOSS,
                             "the imaginary parts would be lost. Use real(...) or abs(...)")
            .node;
    return add_formula(builder, (ebb_node){.dtype = to,
                                           .formula = formula,
                                           .inputs = {(uint16_t)node},
                                           .must_be_exact = must_be_exact});
}

ebb_value ebb_from_element(ebb_builder *builder, int node) {
    const ebb_dtype dtype = builder->expression->nodes[node].dtype;
    const int computed = convert(builder, node, ebb_computed_dtype(dtype), false);
    return unless_failed(builder, (ebb_value){computed, dtype, .origins = ebb_dtype_bit(dtype)});
}

int ebb_as_element(ebb_builder *builder, ebb_value value, ebb_dtype dtype) {
    return convert(builder, value.node, dtype, false);
}

ebb_value ebb_leaf(ebb_builder *builder, ebb_node_kind kind, int source, ebb_dtype dtype,
                   ebb_variation variation) {
    const ebb_node node = {.dtype = dtype,
                           .source = (uint16_t)source,
                           .kind = (uint8_t)kind,
                           .variation = (uint8_t)variation};
    ebb_value value = ebb_from_element(builder, ebb_add_node(builder, node));
    value.is_weak = kind == EBB_NODE_NUMBER;
    value.origins = variation == EBB_OF_NUMBERS ? 0 : value.origins;
    return value;
}

ebb_value ebb_literal(ebb_builder *builder, ebb_dtype dtype, const void *element) {
    ebb_node node = {.dtype = dtype};
    memcpy(&node.literal, element, ebb_internal_size(dtype));
    return unless_failed(builder, (ebb_value){ebb_add_node(builder, node), dtype, .is_weak = true});
}

ebb_value ebb_real_literal(ebb_builder *builder, double number) {
    return ebb_literal(builder, EBB_F64, &number);
}

ebb_value ebb_integer_literal(ebb_builder *builder, int64_t number) {
    return ebb_literal(builder, EBB_I64, &number);
}

bool ebb_is_literal(const ebb_builder *builder, ebb_value value, double *number) {
    const ebb_node *node = ebb_node_of(builder, value);
    if (!value.is_weak || node->kind != EBB_NODE_LITERAL ||
        ebb_number_kind_of(node->dtype) == EBB_COMPLEXES)
        return false;
    *number = ebb_as_double(node->dtype, &node->literal);
    return true;
}

ebb_value ebb_promote(ebb_builder *builder, ebb_value value, ebb_dtype dtype) {
    const bool must_fit = value.is_weak && ebb_number_kind_of(value.dtype) == EBB_INTEGERS &&
                          ebb_number_kind_of(dtype) == EBB_INTEGERS;
    double literal;
    if (must_fit && ebb_internal_size(dtype) == sizeof(int64_t))
        value.origins = ebb_is_literal(builder, value, &literal) ? ebb_too_narrow_for(literal)
                                                                 : EBB_TOO_NARROW_FOR_COUNTS;
    value.node = convert(builder, value.node, ebb_computed_dtype(dtype), must_fit);
    value.dtype = dtype;
    return unless_failed(builder, value);
}

/* Signed integers may share the formula of unsigned ones, and a bool is a byte to all formulas. */
static ebb_dtype result_dtype(const ebb_formula *formula, ebb_dtype input) {
    const ebb_parameter *out = formula->parameters, *last = out + formula->arrays - 1;
    if (strcmp(out->type, last->type) == 0)
        return input;
    return ebb_internal_size(out->dtype) == 1 ? EBB_BOOL : out->dtype;
}

static ebb_value apply_in_32_bits(ebb_builder *builder, const ebb_variant *operation,
                                  const ebb_value inputs[], int count, ebb_dtype narrow) {
    ebb_value wide[3];
    for (int i = 0; i < count; i++)
        wide[i] = ebb_promote(builder, inputs[i], ebb_is_signed(narrow) ? EBB_I32 : EBB_U32);
    ebb_value result = ebb_apply_to(builder, operation, wide, count);
    result.node = ebb_as_element(builder, result, narrow);
    result.dtype = narrow;
    return unless_failed(builder, result);
}

static ebb_value refuse_type(ebb_builder *builder, ebb_dtype dtype) {
    static const char *const cures[] = {
        [EBB_BOOLS] = "Use ^ or ~, or i8(...) for 0 and 1",
        [EBB_INTEGERS] = "Use f32(...) or f64(...)",
        [EBB_FLOATS] = "Use i32(...), or put comparisons in parentheses, as in (a < b) & (b < c)",
        [EBB_COMPLEXES] = "Use real(...), imag(...) or abs(...)",
    };
    const ebb_word name = ebb_word_at(builder->request->call->text, builder->span);
    return ebb_refuse_as(builder, EBB_MISTAKE_TYPE, "%.*s takes no %s. %s", name.length, name.start,
                         ebb_dtype_name(dtype), cures[ebb_number_kind_of(dtype)]);
}

ebb_value ebb_apply_to(ebb_builder *builder, const ebb_variant *operation, const ebb_value inputs[],
                       int count) {
    if (builder->status != EBB_OK)
        return harmless;
    const ebb_dtype dtype = inputs[count - 1].dtype;
    const ebb_formula *formula = ebb_find_variant(operation, ebb_computed_dtype(dtype))->formula;
    if (!formula && ebb_number_kind_of(dtype) == EBB_INTEGERS && ebb_internal_size(dtype) < 4)
        return apply_in_32_bits(builder, operation, inputs, count, dtype);
    if (!formula)
        return refuse_type(builder, dtype);
    ebb_value result = {.dtype = result_dtype(formula, dtype), .is_weak = true};
    ebb_node node = {.dtype = ebb_computed_dtype(result.dtype), operation, formula};
    for (int i = 0; i < count; i++) {
        node.inputs[i] = (uint16_t)inputs[i].node;
        result.is_weak &= inputs[i].is_weak;
        result.origins |= inputs[i].origins;
    }
    if (result.is_weak)
        result.origins = 0;
    else if (result.dtype != dtype && result.origins)
        result.origins = ebb_dtype_bit(result.dtype);
    node.must_be_exact = result.is_weak && count < 3 &&
                         ebb_number_kind_of(result.dtype) == EBB_INTEGERS &&
                         ebb_find_variant(operation, EBB_F64)->formula;
    result.node = add_formula(builder, node);
    return unless_failed(builder, result);
}
