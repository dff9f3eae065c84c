/* How the CPU runs one stage of an expression, on a *tile* of points whose values stay in the first
 * cache. A routine is a list of *steps*: a formula's loop, or a chain of instructions.
 *
 * Steps name their operands by *places*, which are numbered: first the uniform values, then the
 * routine's *ports*, which are its inputs and outputs, and then its temporary tiles. */
#ifndef EBB_EXPR_ROUTINE_H
#define EBB_EXPR_ROUTINE_H

#include "expr/expression.h"
#include "expr/instructions.h"

typedef struct {
    ebb_loop *loop;                    /* NULL for a chain. */
    ebb_handler *endings[EBB_ENDINGS]; /* Of a chain. */
    uint16_t count;                    /* Of its places, or of its instructions. */
    union {
        uint16_t places[EBB_MOST_PARAMETERS];
        uint32_t first_instruction;
    };
    uint8_t sizes[EBB_MOST_PARAMETERS]; /* Of each place's elements, or 0 if it is uniform. */
} ebb_step;

typedef struct {
    ebb_step *steps;
    int step_count;
    ebb_instruction *instructions;
    int temporaries;
} ebb_schedule;

typedef struct {
    const ebb_formula *copy; /* Of its elements. */
    uint8_t size;
    uint8_t role; /* Flags of ebb_role. 0 if the CPU does not need it. */
    bool is_index;
} ebb_port;

typedef struct {
    ebb_port *ports; /* The stage's views, and then a term or a total for each reduction. */
    int port_count;
    int first_port; /* Its place. */

    ebb_schedule chained;
    ebb_schedule plain; /* With no chains, for rows that are shorter than a turn. */
    bool is_one_chain;  /* With no temporaries, so that it needs no tiles. */
    int place_count;
    int ending_port; /* That the last step stores, if that is a chain. Else -1. */
    int copied_port; /* If the only step copies an input, that input. Else -1. */
    size_t turn;     /* In elements, of the chain that has the most. SIZE_MAX with no chain. */
    size_t widest;   /* The size of the largest element of a temporary. */
    size_t tile;     /* In elements. */
    int64_t cost;    /* Of a point, in units of one addition of floats. */
} ebb_routine;

/* The views of one stage that the expression loads or stores. */
typedef struct {
    uint8_t views[EBB_MOST_VIEWS];
    int count;
} ebb_view_list;

/* `slots` has the place of each uniform node that is needed. */
ebb_status ebb_make_routine(ebb_routine *routine, const ebb_expression *all, ebb_stage stage,
                            const ebb_view_list *views, const uint16_t slots[], int slot_count);
void ebb_free_routine(ebb_routine *routine);

#endif
