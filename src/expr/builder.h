/* Adding typed values to an expression, for the parser.
 *
 * The first mistake is the one that is reported. After it, every function here does nothing, and
 * gives a harmless value, so that callers need no checks of their own. */
#ifndef EBB_EXPR_BUILDER_H
#define EBB_EXPR_BUILDER_H

#include "expr/expression.h"

typedef struct {
    ebb_expression *expression;
    const ebb_request *request;
    ebb_status status;
    ebb_stage stage;    /* Of the part of the text that is being read. */
    ebb_span span;      /* Of the operator or the function that is being applied. */
    ebb_view_set named; /* The views of the points that this statement has read so far. */
} ebb_builder;

typedef struct {
    int node;
    ebb_dtype dtype;  /* As NumPy has it. The node of an f16 or a bf16 is an f32. */
    bool is_weak;     /* It comes from literals and C numbers alone. */
    uint32_t origins; /* The types of the arrays that it comes from, as bits of ebb_dtype_bit. */
} ebb_value;

static inline const ebb_node *ebb_node_of(const ebb_builder *builder, ebb_value value) {
    return &builder->expression->nodes[value.node];
}

/* The caret goes under the builder's span. */
EBB_PRINTF(3)
ebb_value ebb_refuse_as(ebb_builder *builder, ebb_mistake mistake, const char *format, ...);
#define ebb_refuse(builder, ...) ebb_refuse_as(builder, EBB_MISTAKE_OTHER, __VA_ARGS__)

/* The same, for a call that has failed with a message of its own. */
void ebb_take_failure(ebb_builder *builder);

/* Makes room for one more item in one of the expression's lists, unless that is past the limit. */
bool ebb_make_room(ebb_builder *builder, void *list, size_t item_size, int count, int most,
                   const char *what);

/* Gives the number of the node, or of an equal one. */
int ebb_add_node(ebb_builder *builder, ebb_node node);

/* A node that is no formula, and has that type in memory. */
ebb_value ebb_leaf(ebb_builder *builder, ebb_node_kind kind, int source, ebb_dtype dtype,
                   ebb_variation variation);

/* Weak literals. */
ebb_value ebb_literal(ebb_builder *builder, ebb_dtype dtype, const void *element);
ebb_value ebb_real_literal(ebb_builder *builder, double number);
ebb_value ebb_integer_literal(ebb_builder *builder, int64_t number);

/* False unless the value is a weak literal, and is real. */
bool ebb_is_literal(const ebb_builder *builder, ebb_value value, double *number);

/* Gives a value another type, with no rounding to 16 bits. A weak integer must fit. */
ebb_value ebb_promote(ebb_builder *builder, ebb_value value, ebb_dtype dtype);

/* The node of a value as an element of that type. An integer wraps around. */
int ebb_as_element(ebb_builder *builder, ebb_value value, ebb_dtype dtype);

/* The value of a node that is an element, as if an array of its type had held it. */
ebb_value ebb_from_element(ebb_builder *builder, int node);

/* The formula for the type of the last input. The result has that type too, unless the formula
 * gives bools, parts or complex numbers. */
#define ebb_apply(builder, operation, ...)                             \
    ebb_apply_to(builder, operation, (const ebb_value[]){__VA_ARGS__}, \
                 EBB_INTERNAL_COUNT(__VA_ARGS__))
ebb_value ebb_apply_to(ebb_builder *builder, const ebb_variant *operation, const ebb_value inputs[],
                       int count);

#endif
