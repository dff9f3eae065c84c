/* A *plan* is all that can be worked out once for a text and a set of types. Threads share it. */
#ifndef EBB_EXPR_PLAN_H
#define EBB_EXPR_PLAN_H

#include "expr/routine.h"

/* What a small call needs to know of a view. */
typedef struct {
    uint16_t place; /* Of its port at the points, or else a spare one of its own. */
    uint8_t number;
    uint8_t operand;
    uint8_t size;
    bool is_at_points;
    bool is_written;
    bool is_plain; /* It is a whole operand, at the points. */
} ebb_short_view;

/* How a call sets the slot of a node of numbers. For the commonest formulas, the call of a loop
 * would show. */
typedef struct {
    enum {
        EBB_BY_FORMULA,
        EBB_FROM_OPERAND,
        EBB_BY_NARROWING, /* A double to a float. */
        EBB_BY_ADDING,    /* This and the next three take doubles. */
        EBB_BY_SUBTRACTING,
        EBB_BY_MULTIPLYING,
        EBB_BY_DIVIDING,
        EBB_BY_COUNTING /* The slot is set later, once the terms are counted. */
    } method;
    uint16_t sources[2]; /* Slots, or else an operand. */
} ebb_recipe;

typedef struct ebb_plan {
    ebb_expression expression;

    /* Each uniform node that is needed has a *slot*, which is its place. The literals come first,
     * then the nodes of numbers, and then those of scalars. */
    uint16_t *slots;     /* By node. EBB_NO_NODE for a node that is not needed, or not uniform. */
    uint16_t *occupants; /* The nodes, by slot. */
    ebb_step_place *literals;
    ebb_recipe *recipes;          /* By slot. */
    int slots_end[EBB_OF_POINTS]; /* By variation. */
    int place_count;              /* Of either routine. */

    bool *is_needed; /* By node. */
    ebb_view_set loaded;
    ebb_view_list views[2]; /* At the points, and at the finish. */
    ebb_routine routines[2];
    bool can_tally; /* Its only reduction is a sum, whose terms a chain ends with. */
    size_t most_points_for_one_thread;

    /* For short_run.h: all views but a new array. The first is one of the points. The count is 0 if
     * the plan has no short runs. */
    ebb_short_view *short_views;
    int short_view_count;
    size_t longest_short_run;
    uint16_t place_of_result; /* Of a new array. */
    uint8_t size_of_result;

    const ebb_node *first_double;              /* That a device would have to work out, or NULL. */
    struct ebb_device_formula *device_formula; /* A list, made as devices need it. */
} ebb_plan;

/* Free the plan even after a failure. */
ebb_status ebb_make_plan(ebb_plan *plan, const ebb_request *request);
void ebb_free_plan(ebb_plan *plan);

#endif
