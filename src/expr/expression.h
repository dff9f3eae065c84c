/* An *expression* is a text that has been parsed, for one set of operand types. It is a graph of
 * *nodes*, whose leaves are literals, C numbers and *views* of the operands, and a list of the
 * *effects* that its statements have. Equal nodes exist once, and each comes after its inputs.
 *
 * It runs in one pass over the *points* of one shape. A reduction takes a *term* at each point, and
 * combines them into *totals*. The rest of that statement, its *finish*, runs once for each total:
 *
 *     x += alpha * p; norm = sqrt(sum(x * x) / n)
 *     points: store x + alpha * p in x, take its square as a term
 *     finish: store sqrt(total / n) in norm */
#ifndef EBB_EXPR_EXPRESSION_H
#define EBB_EXPR_EXPRESSION_H

#include "expr/request.h"
#include "loops/formula.h"

/* What a node depends on, at most. All but the last are *uniform*: the same at every point. */
typedef enum {
    EBB_OF_LITERALS,
    EBB_OF_NUMBERS,
    EBB_OF_SCALARS, /* Arrays of rank 0, which only their device may read. */
    EBB_OF_POINTS
} ebb_variation;

typedef enum {
    EBB_NODE_LITERAL,
    EBB_NODE_NUMBER, /* Its source is an operand. */
    EBB_NODE_LOAD,   /* Its source is a view. */
    EBB_NODE_TOTAL,  /* Its source is a reduction. */
    EBB_NODE_COUNT,  /* Of the terms of one total. */
    EBB_NODE_FORMULA
} ebb_node_kind;

typedef struct {
    ebb_element literal;
    ebb_dtype dtype;
    const ebb_variant *operation; /* The list that its formula is from. NULL for a conversion. */
    const ebb_formula *formula;
    uint16_t inputs[3];
    uint16_t source;
    ebb_span span;
    uint8_t kind;
    uint8_t variation;
    bool must_be_exact; /* It is an integer that comes from C numbers, and may not wrap around. */
} ebb_node;

static inline int ebb_input_count(const ebb_node *node) {
    return node->kind == EBB_NODE_FORMULA ? node->formula->arrays - 1 : 0;
}

/* Where a view is read or written, or an effect happens. */
typedef enum {
    EBB_AT_POINTS,
    EBB_AT_FINISH,
    EBB_AT_START, /* A view of rank 0 is read once. */
    EBB_NOWHERE   /* In this case of the request, that part of the text does not run. */
} ebb_stage;

/* The node of a bound that the text leaves out. */
#define EBB_NO_NODE UINT16_MAX

typedef enum {
    EBB_SELECT, /* Its only bound is the start. */
    EBB_SLICE,
    EBB_NEW_AXIS
} ebb_subscript_kind;

/* One step from an operand to a view. Its axis is that of the view so far. */
typedef struct {
    uint8_t kind;
    uint8_t axis;
    uint16_t start, stop, step;
    ebb_span span;
} ebb_subscript;

/* In place of an operand, for a view whose elements are the indices of the points. */
enum {
    EBB_INDEX_ALONG_AXIS = EBB_TOTALS + 1,
    EBB_ROW_MAJOR_INDEX
};

typedef struct {
    ebb_dtype dtype;
    uint8_t operand;
    uint8_t stage;
    uint8_t rank;
    int8_t axis; /* Of an index. It may be negative. */
    uint16_t first_subscript;
    uint16_t subscripts;
    ebb_span span;

    /* Statements are numbered from 1, so 0 is never. */
    uint16_t last_read;
    uint16_t first_written;
    uint16_t last_written;
    uint16_t written_node; /* What it was last given. */
} ebb_view;

static inline bool ebb_is_index(const ebb_view *view) {
    return view->operand >= EBB_INDEX_ALONG_AXIS;
}

typedef struct {
    uint64_t words[(EBB_MOST_VIEWS + 63) / 64];
} ebb_view_set;

static inline bool ebb_has_view(const ebb_view_set *set, int view) {
    return set->words[view / 64] >> view % 64 & 1;
}

static inline void ebb_add_view(ebb_view_set *set, int view) {
    set->words[view / 64] |= UINT64_C(1) << view % 64;
}

typedef struct {
    const ebb_formula *formula;  /* The fold of its terms. */
    const ebb_formula *combiner; /* The map that does the same for two. */
    uint16_t term;
    /* For a *search*, whose total is the place of its least or greatest term: the node that loads
     * the places. Else EBB_NO_NODE. */
    uint16_t place;
    bool seeks_greatest;
    bool needs_points;
    ebb_view_set named; /* The views of the points that its term names, which give its shape. */
    ebb_span span;
} ebb_reduction;

static inline bool ebb_finds_place(const ebb_reduction *reduction) {
    return reduction->place != EBB_NO_NODE;
}

typedef enum {
    EBB_KEEP, /* For a later statement, which must see the value that it has now. */
    EBB_STORE,
    EBB_TAKE_TERM
} ebb_effect_kind;

typedef struct {
    uint8_t kind;
    uint8_t stage;
    uint16_t node;
    uint16_t target; /* A view, or a reduction. */
} ebb_effect;

/* Which terms make one total. All the reductions of an expression agree in this. */
typedef struct {
    bool has_axis;
    bool keeps_dims;
    int axis; /* It may be negative. */
} ebb_folding;

typedef struct {
    ebb_node *nodes;
    ebb_view *views;
    ebb_subscript *subscripts;
    ebb_effect *effects;
    int node_count, view_count, subscript_count, effect_count;
    int statement_count;

    ebb_reduction reductions[EBB_MOST_REDUCTIONS];
    int reduction_count;
    ebb_folding folding;
    ebb_dtype total_dtype; /* Of the last. */

    ebb_dtype result_dtype; /* For a request that gives a new array. */
} ebb_expression;

/* The operands live. Free the expression even after a failure. */
ebb_status ebb_parse_expression(ebb_expression *expression, const ebb_request *request);
void ebb_free_expression(ebb_expression *expression);

#endif
